"""Recognising a file's content again, wherever it has moved."""

import os

import xxhash

from ..media.file_types import RAW_SUFFIXES, VIDEO_SUFFIXES, suffix
from ..media.files import open_regular

_SAMPLES = 16
_SAMPLE_BYTES = 1 << 16
_WHOLE_BYTES = 2 << 30


def fingerprint(path: bytes) -> bytes:
    """A hash of the whole file. Videos and raw files, large and never retouched, are sampled."""
    name = os.fsdecode(path)
    with open_regular(name) as file:
        size = os.fstat(file.fileno()).st_size
        digest = xxhash.xxh3_128(size.to_bytes(8))
        sampled = suffix(name) in RAW_SUFFIXES | VIDEO_SUFFIXES or size > _WHOLE_BYTES
        if sampled and size > _SAMPLES * _SAMPLE_BYTES:
            for sample in range(_SAMPLES):
                file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
                digest.update(file.read(_SAMPLE_BYTES))
        else:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    return digest.digest()
