"""Which files count as pictures and videos, and what is known of one without its pixels."""

import os
from dataclasses import dataclass

from ..disk import StrPath
from ..errors import UnreadableFile

SIDE = 256  # The shorter side of the pixels that every view starts from.
MAX_PIXELS = 300_000_000


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl"
    " sr2 srf srw x3f"
)
PICTURE_SUFFIXES = RAW_SUFFIXES | _suffixes(
    "jpg jpeg jpe jfif jif mpo png apng webp tif tiff gif bmp dib heic heif hif avif jxl"
    " jp2 j2k j2c jpf jpx psd ico qoi pbm pgm ppm pnm"
)
VIDEO_SUFFIXES = _suffixes("mp4 m4v mov avi mkv webm 3gp 3g2 mts m2ts mpg mpeg wmv")

Region = tuple[int, int, int, int]  # x, y, width, height, in pixels of the upright picture.


@dataclass(frozen=True, slots=True)
class Facts:
    width: int  # Upright, at full size.
    height: int
    taken: float | None  # The camera's wall-clock time, read as if it were UTC, in seconds.
    duration: float | None = None  # Videos only, in seconds.


def suffix(path: StrPath) -> str:
    return os.path.splitext(path)[1].lower()


def is_video(path: StrPath) -> bool:
    return suffix(path) in VIDEO_SUFFIXES


def check_size(width: int, height: int, limit: int = MAX_PIXELS) -> None:
    """Refuse by the header alone, before any decoder sets memory aside."""
    if width * height > limit:
        raise UnreadableFile(
            f"too large: {width:,} x {height:,} pixels, and the limit is {limit // 10**6} million"
        )
