"""MNIST's IDX files, gzipped or not."""

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..runtime.errors import WhyalikeError

MAX_BYTES = 1 << 30


def holds_idx(folder: Path) -> bool:
    return any(folder.glob("*idx[13]-ubyte*"))


def read_part(folder: Path, part: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The pictures (count, height, width) and labels (count,) of "train" or "t10k"."""
    pictures = _read(_find(folder, f"{part}-images", 3), 3)
    labels = _read(_find(folder, f"{part}-labels", 1), 1)
    if len(pictures) != len(labels):
        raise WhyalikeError(
            f"{folder} has {len(pictures):,} {part} pictures but {len(labels):,} labels for them."
        )
    return pictures, labels


def _find(folder: Path, stem: str, axes: int) -> Path:
    for path in sorted(folder.glob(f"{stem}[-.]idx{axes}-ubyte*")):
        if path.is_file():
            return path
    raise WhyalikeError(f"{folder} lacks {stem}-idx{axes}-ubyte, one of MNIST's four files.")


def _read(path: Path, axes: int) -> NDArray[np.uint8]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            magic, *shape = struct.unpack(f">{axes + 1}I", file.read(4 * (axes + 1)))
            size = math.prod(shape)
            if magic != 0x800 + axes or not size:
                raise WhyalikeError(f"{path} is not an IDX file of bytes.")
            if size > MAX_BYTES:
                raise WhyalikeError(f"{path} holds more than the limit of {MAX_BYTES >> 30} GiB.")
            # Asking for a byte too many makes gzip reach its checksum.
            return np.frombuffer(file.read(size + 1), np.uint8).reshape(shape)
    except struct.error, ValueError, EOFError, zlib.error, gzip.BadGzipFile:
        raise WhyalikeError(f"{path} is damaged or cut short.") from None
