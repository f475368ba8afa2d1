"""Which of a search's best candidates show the very place or object of the query.

Thumbnails are compared first, so offline pictures are confirmed too. Where they only give a hint,
the files themselves get a second look.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..media.file_types import WHOLE, Box, in_pixels, is_video
from ..media.walk import is_in_cloud
from ..runtime.arrays import Pixels
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from ..runtime.workers import WorkerDied, WorkerProcess
from ..store.records import Item
from .query import Example
from .query_worker import decode, modified_at, threads

if TYPE_CHECKING:
    from .geometry import Features

MOST_CANDIDATES = 48
_MOST_MISSES = 20  # In a row.
_MOST_EXAMPLES = 3
_AT_ONCE = 4
_MOST_SECOND_LOOKS = 4  # A large file may take a good part of a second to decode.
LARGER_SIDE = 320  # The shorter one.
_BOXES_LOOKED_AT = 8
_AT_WORK = Progress("Looking for the same place or object")


class Sight(NamedTuple):
    """A picture as geometry gets it."""

    thumbnail: bytes
    original: Example | None  # None where the file cannot be had.


class Find(NamedTuple):
    box: Box  # Where the query lies in the picture.
    points: int  # Those that agree.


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
        self._finds: dict[int, Find | None] = {}  # By row.
        self._second_looks = 0
        self._boxes_looked_at: set[int] = set()

    def same_rows(self, candidates: Sequence[Item], most: int, progress: OnProgress) -> list[int]:
        """Goes down the candidates, the best first, for as long as it keeps finding some."""
        same: list[int] = []
        misses = 0
        for place, item in enumerate(candidates if self._examples else ()):
            self._judge(candidates[place : place + _AT_ONCE], False, progress)
            same += [item.row] if self._finds[item.row] else []
            misses = 0 if self._finds[item.row] else misses + 1
            if len(same) == most or misses == _MOST_MISSES:
                break
        return same

    def finds_inside(
        self, candidates: Mapping[int, tuple[Item, Box]], progress: OnProgress
    ) -> dict[int, Find]:
        """Those that hold the query, by row. Each comes with the box where it probably lies.

        A small thing has few points in a thumbnail, so the best boxes get a second look anyway.
        """
        items = [item for item, _ in candidates.values()]
        for place in range(len(items)):
            self._judge(items[place : place + _AT_ONCE], True, progress)
        doubtful = [item for item in items if not self._finds[item.row]]
        for item in doubtful[:_BOXES_LOOKED_AT]:
            if item.row in self._boxes_looked_at:
                continue
            progress(_AT_WORK)
            self._boxes_looked_at.add(item.row)
            x, y, width, height = candidates[item.row][1]
            around = x - width / 3, y - height / 3, width * 5 / 3, height * 5 / 3
            if around[2] * around[3] < 1:
                self._finds[item.row] = self._look_again(self._examples[0], item, around, True)
        return {row: find for row in candidates if (find := self._finds[row])}

    def _judge(self, items: Sequence[Item], inside: bool, progress: OnProgress) -> None:
        """The first of `items`, unless it is judged already, and the others along with it."""
        if items[0].row in self._finds:
            return
        progress(_AT_WORK)
        items = [item for item in items if item.row not in self._finds]
        thumbnails = self._thumbnails(item.row for item in items)
        ours = [example.thumbnail for example in self._examples]
        theirs = [thumbnails.get(item.row, b"") for item in items]
        found = self._worker.call(compare_thumbnails, ours, theirs, inside)
        for item, (find, hinted) in zip(items, found, strict=True):
            for index in hinted:
                if not find and self._second_looks < _MOST_SECOND_LOOKS:
                    self._second_looks += 1
                    find = self._look_again(self._examples[index], item, WHOLE, inside)
            self._finds[item.row] = find

    def _look_again(self, example: Sight, item: Item, box: Box, inside: bool) -> Find | None:
        if example.original and item.online and max(item.width, item.height) >= LARGER_SIDE:
            with suppress(WorkerDied):
                return self._worker.call(compare_originals, example.original, item, box, inside)
        return None


# What follows runs in a worker.


def compare_thumbnails(
    examples: Sequence[bytes], candidates: Sequence[bytes], inside: bool = False
) -> list[tuple[Find | None, list[int]]]:
    """For each candidate: where it surely shows an example, and which ones it may show."""
    from .geometry import match

    list(threads.map(thumbnail_features, dict.fromkeys([*examples, *candidates])))

    def compare(candidate: bytes) -> tuple[Find | None, list[int]]:
        theirs = thumbnail_features(candidate)
        matches = [match(thumbnail_features(one), theirs, inside) for one in examples]
        finds = (Find(one.box, one.fine_points) for one in matches if one and one.is_sure)
        return next(finds, None), [index for index, found in enumerate(matches) if found]

    return list(threads.map(compare, candidates))


def compare_originals(example: Example, item: Item, box: Box, inside: bool) -> Find | None:
    """None too where a file has changed, is in the cloud, or is a video, which is slow to seek."""
    from .geometry import match

    x, y, width, height = region = in_pixels(box, item.width, item.height)
    try:
        status = os.stat(item.path)
        if status.st_size != item.size or is_in_cloud(status) or is_video(item.path):
            return None
        if example.path and is_in_cloud(os.stat(example.path)):
            return None
        ours = threads.submit(_query_features, example, modified_at(example))
        theirs = larger_features(decode(Example(item.path, region), LARGER_SIDE)[0])
        found = match(ours.result(), theirs, inside)
    except WhyalikeError, OSError:
        return None
    if not (found and (found.is_sure or (box == WHOLE and found.is_sure_after_a_hint))):
        return None
    left, top, across, down = found.box
    box = (
        (x + left * width) / item.width,
        (y + top * height) / item.height,
        across * width / item.width,
        down * height / item.height,
    )
    return Find(box, found.fine_points // 2)  # A thumbnail would have shown about half as many.


@lru_cache(maxsize=_MOST_EXAMPLES)
def _query_features(example: Example, modified: int) -> Features:
    return larger_features(decode(example, LARGER_SIDE)[0])


@lru_cache(maxsize=600)  # Each takes 100 KB.
def thumbnail_features(thumbnail: bytes) -> Features:
    """A thumbnail that is missing or damaged has none."""
    from ..media.thumbnail import decode_thumbnail
    from .geometry import features_of

    try:
        return features_of(decode_thumbnail(thumbnail))
    except OSError:
        return features_of(np.zeros((8, 8, 3), np.uint8))


def larger_features(pixels: Pixels) -> Features:
    from ..media.thumbnail import thumbnail_pixels
    from .geometry import features_of

    return features_of(thumbnail_pixels(pixels, 2 * LARGER_SIDE))
