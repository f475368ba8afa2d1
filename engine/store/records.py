"""What goes into the store and what comes out."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..media.file_types import Facts
from ..runtime.arrays import Codes, Mask
from .schema import FRAME_BITS


class Stamp(NamedTuple):
    """What `stat` says of a file. While the first three stay, the file is taken as unchanged."""

    size: int
    modified: float
    changed: float  # Catches tools that rotate a photo and put its modification time back.
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Stamp:
        return cls(status.st_size, status.st_mtime, status.st_ctime, status.st_ino % (1 << 63))


NO_STAMP = Stamp(0, 0, 0, 0)  # Matches no file, so the next run reads it again.


@dataclass(slots=True)
class Record:
    """The outcome of reading one file: a problem, or its rows."""

    path: bytes
    stamp: Stamp
    problem: str | None = None
    fingerprint: bytes | None = None
    facts: Facts | None = None
    seconds: list[float] = field(default_factory=list)  # Of a video's frames.
    thumbnails: list[bytes] = field(default_factory=list)
    codes: dict[str, list[Codes]] = field(default_factory=dict)  # One code a row, by encoding.


@dataclass(slots=True)  # Frozen ones take three times as long to make, and a search makes hundreds.
class Item:
    """A picture, or one frame of a video."""

    row: int
    path: str
    size: int
    width: int
    height: int
    taken: float | None  # The camera's clock, read as UTC.
    modified: float
    fingerprint: bytes
    seconds: float | None
    duration: float | None
    dated_by: str | None  # "sidecar" or "name", where the file itself holds no date.
    online: bool

    @property
    def file(self) -> int:
        return self.row >> FRAME_BITS

    @property
    def shot_at(self) -> float | None:
        """`taken`, unless it is only read from the name, which may tell no more than the day."""
        return None if self.dated_by == "name" else self.taken


class StoredEncoding(NamedTuple):
    name: str
    lane: str
    folder: str
    recipe: str
    record: str | None  # None in a library of format 1, which has it in view.json alone.


def different_times(first: NDArray[np.float64], second: NDArray[np.float64]) -> Mask:
    """Of capture times, NaN where there is none. Programs often drop the fraction of a second."""
    have_fractions = (first % 1 != 0) & (second % 1 != 0)
    apart = np.where(have_fractions, np.abs(first - second), np.abs(first // 1 - second // 1))
    return np.asarray(apart > 0.005)


def are_different_shots(first: Item, second: Item) -> bool:
    """By the camera's own word."""
    return bool(different_times(*np.array([first.shot_at, second.shot_at], float)))


class Coverage(NamedTuple):
    """In files."""

    done: int
    total: int


class Skipped(NamedTuple):
    path: str
    reason: str


class Folder(NamedTuple):
    path: str
    online: bool
