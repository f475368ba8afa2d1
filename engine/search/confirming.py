"""Which of a search's best candidates show the very place or object of the query.

Thumbnails are compared first, so offline pictures are confirmed too. Where they only give a hint,
the files themselves get a second look.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..media.file_types import is_video
from ..media.walk import is_in_cloud
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from ..runtime.workers import WorkerDied, WorkerProcess
from ..store.records import Item
from .query import Example
from .query_worker import decode, threads

if TYPE_CHECKING:
    from .geometry import Features

MOST_CANDIDATES = 48
_MOST_MISSES = 20  # In a row.
_MOST_EXAMPLES = 3
_AT_ONCE = 4
_MOST_SECOND_LOOKS = 4  # A large file may take a good part of a second to decode.
_LARGER_SIDE = 320  # The shorter one.


class Sight(NamedTuple):
    """A picture as geometry gets it."""

    thumbnail: bytes
    original: Example | None  # None where the file cannot be had.


class Confirmer:
    """For one query. It remembers its verdicts, so other weights or filters cost little."""

    def __init__(
        self,
        examples: Sequence[Sight],
        thumbnails: Callable[[Iterable[int]], dict[int, bytes]],
        worker: WorkerProcess,
    ) -> None:
        self._examples = examples[:_MOST_EXAMPLES]
        self._thumbnails, self._worker = thumbnails, worker
        self._verdicts: dict[int, bool] = {}  # By row.
        self._second_looks = 0

    def same_rows(self, candidates: Sequence[Item], most: int, progress: OnProgress) -> list[int]:
        """Goes down the candidates, the best first, for as long as it keeps finding some."""
        same: list[int] = []
        misses = 0
        for place, item in enumerate(candidates if self._examples else ()):
            if item.row not in self._verdicts:
                progress(Progress("Looking for the same place or object"))
                self._judge(candidates[place : place + _AT_ONCE])
            same += [item.row] * self._verdicts[item.row]
            misses = 0 if self._verdicts[item.row] else misses + 1
            if len(same) == most or misses == _MOST_MISSES:
                break
        return same

    def _judge(self, items: Sequence[Item]) -> None:
        items = [item for item in items if item.row not in self._verdicts]
        thumbnails = self._thumbnails(item.row for item in items)
        ours = [example.thumbnail for example in self._examples]
        theirs = [thumbnails.get(item.row, b"") for item in items]
        found = self._worker.call(compare_thumbnails, ours, theirs)
        for item, (is_sure, hinted) in zip(items, found, strict=True):
            self._verdicts[item.row] = is_sure or any(
                self._look_again(self._examples[index], item) for index in hinted
            )

    def _look_again(self, example: Sight, item: Item) -> bool:
        has_more = item.online and max(item.width, item.height) >= _LARGER_SIDE
        if not (example.original and has_more) or self._second_looks >= _MOST_SECOND_LOOKS:
            return False
        self._second_looks += 1
        with suppress(WorkerDied):
            return self._worker.call(compare_originals, example.original, item.path, item.size)
        return False


# What follows runs in a worker.


def compare_thumbnails(
    examples: Sequence[bytes], candidates: Sequence[bytes]
) -> list[tuple[bool, list[int]]]:
    """For each candidate: whether it surely shows an example, and which ones it may show."""
    from .geometry import match

    list(threads.map(_thumbnail_features, dict.fromkeys([*examples, *candidates])))

    def compare(candidate: bytes) -> tuple[bool, list[int]]:
        matches = [match(*map(_thumbnail_features, (one, candidate))) for one in examples]
        hinted = [index for index, found in enumerate(matches) if found]
        return any(found.is_sure for found in matches if found), hinted

    return list(threads.map(compare, candidates))


def compare_originals(example: Example, path: str, size: int) -> bool:
    """False where a file has changed, is in the cloud, or is a video, which is slow to seek in."""
    from .geometry import SURE_POINTS, match

    try:
        status = os.stat(path)
        if status.st_size != size or is_in_cloud(status) or is_video(path):
            return False
        if example.path and is_in_cloud(os.stat(example.path)):
            return False
        found = match(*threads.map(_larger_features, (example, Example(path))))
    except WhyalikeError, OSError:
        return False
    return bool(found and found.fine_points >= SURE_POINTS - 1)  # The hint counts as one.


@lru_cache(maxsize=600)  # Each takes 100 KB.
def _thumbnail_features(thumbnail: bytes) -> Features:
    """A thumbnail that is missing or damaged has none."""
    from ..media.thumbnail import decode_thumbnail
    from .geometry import features_of

    try:
        return features_of(decode_thumbnail(thumbnail))
    except OSError:
        return features_of(np.zeros((8, 8, 3), np.uint8))


def _larger_features(example: Example) -> Features:
    from ..media.thumbnail import thumbnail_pixels
    from .geometry import features_of

    pixels = decode(example, _LARGER_SIDE)[0]
    return features_of(thumbnail_pixels(pixels, 2 * _LARGER_SIDE))
