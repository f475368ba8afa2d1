"""Recognising a file's content again, wherever it has moved."""

import os
from collections.abc import Callable
from typing import BinaryIO

import xxhash

from .file_types import RAW_SUFFIXES, suffix
from .files import open_regular

SHORT_BYTES = 16  # What every fingerprint has, and all that those of format 1 have.
_SAMPLES = 16
_SAMPLE_BYTES = 1 << 16
_WHOLE_BYTES = 2 << 30
# Fingerprints are kept for good, so this list may never change.
_SAMPLED_VIDEOS = ".mp4 .m4v .mov .avi .mkv .webm .3gp .3g2 .mts .m2ts .mpg .mpeg .wmv".split()  # noqa: SIM905


def is_sampled(path: bytes, size: int) -> bool:
    """Whether the short fingerprint leaves parts of the file unread."""
    is_large_kind = suffix(os.fsdecode(path)) in (*RAW_SUFFIXES, *_SAMPLED_VIDEOS)
    return (is_large_kind or size > _WHOLE_BYTES) and size > _SAMPLES * _SAMPLE_BYTES


def fingerprint(path: bytes, heartbeat: Callable[[], object] = lambda: None) -> bytes:
    """A hash of the file. A large one is sampled, and a hash of the whole of it then follows.

    A RAW file gets no such second hash: indexing reads only its preview, a tenth of it.
    """
    name = os.fsdecode(path)
    with open_regular(name) as file:
        size = os.fstat(file.fileno()).st_size
        if not is_sampled(path, size):
            return _whole(file, size, heartbeat)
        digest = xxhash.xxh3_128(size.to_bytes(8))
        for sample in range(_SAMPLES):
            file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
        is_raw = suffix(name) in RAW_SUFFIXES
        return digest.digest() + (b"" if is_raw else _whole(file, size, heartbeat))


def _whole(file: BinaryIO, size: int, heartbeat: Callable[[], object]) -> bytes:
    digest, count = xxhash.xxh3_128(size.to_bytes(8)), 0
    file.seek(0)
    while chunk := file.read(1 << 20):
        digest.update(chunk)
        if (count := count + 1) % 16 == 0:
            heartbeat()
    return digest.digest()
