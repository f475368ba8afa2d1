"""Getting an example's codes or pixels: from the library where it has them, else from the file."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

import numpy as np

from ..encodings import View
from ..indexing.reading import load_networks
from ..indexing.view_set import make_ready
from ..media.file_types import Facts
from ..media.walk import is_deleted
from ..runtime.arrays import Codes, Ids
from ..runtime.errors import UnreadableFile, WhyalikeError
from ..runtime.progress import OnProgress
from ..runtime.workers import WorkerDied, WorkerProcess, ready_worker
from ..store import paths
from ..store.catalogue import Catalogue
from ..store.records import Item, Stamp
from . import query_worker
from .query import Example
from .query_worker import Preview
from .snapshot import Snapshot
from .voting import query_frames

T = TypeVar("T")


class Encoded(NamedTuple):
    codes: dict[str, Codes]  # For each view, one code, or one for each frame of a clip.
    file: int | None  # The example's id in the library.


class _Stored(NamedTuple):
    file: int
    items: list[Item]  # The picture, or all the frames of a video.
    reachable: bool


class ExampleReader:
    def __init__(self, catalogue: Catalogue, items_of: Callable[[int], list[Item]]) -> None:
        self._catalogue = catalogue
        self._items_of = items_of
        self._ready: set[str] = set()
        # Two workers, so that a search never waits behind a large preview.
        self._encoder = ready_worker()
        self._previewer = WorkerProcess()

    def close(self) -> None:
        self._encoder.close()
        self._previewer.close()

    def warm_up(self, views: Sequence[View]) -> None:
        from ..media.thumbnail import encode_thumbnail

        folders = [view.folder for view in views if view.is_ready()]
        self._encoder.call(load_networks, folders, True)
        blank = Example(encode_thumbnail(np.zeros((8, 8, 3), np.uint8)))
        self._encoder.call(query_worker.encode_example, blank, folders)
        self.preview(blank, 8, views)

    def encode(
        self,
        example: Example,
        views: Sequence[View],
        snapshot: Callable[[], Snapshot],
        progress: OnProgress,
    ) -> Encoded:
        example = _absolute(example)
        stored = self._stored(example)
        codes = {}
        if stored and example.region is None:
            rows = _stored_rows(example, stored)
            for view in views if len(rows) else ():
                with suppress(KeyError):
                    codes[view.name] = snapshot().codes(view.name, rows)
        if stored and not stored.reachable and codes:
            return Encoded(codes, stored.file)
        if lacking := [view for view in views if view.name not in codes]:
            if query_worker.is_clip(example):
                lacking = list(views)  # Every view must see the same frames.
            self._make_ready(lacking, progress)
            with _blaming(example):
                source = self._reachable(example, stored)
                folders = [view.folder for view in lacking]
                codes |= self._encoder.call(query_worker.encode_example, source, folders)
        return Encoded(codes, stored.file if stored else None)

    def encode_with(
        self, function: Callable[..., Codes], value: object, view: View, progress: OnProgress
    ) -> Codes:
        """Words or a palette."""
        self._make_ready([view], progress)
        return self._encoder.call(function, value, view.folder)

    def preview(self, example: Example, side: int, views: Iterable[View]) -> Preview:
        example = _absolute(example)
        stored = self._stored(example)
        with _blaming(example):
            source = self._reachable(example, stored)
            folders = [view.folder for view in views]
            preview = self._previewer.call(query_worker.render_example, source, side, folders)
        if stored and not stored.reachable:
            item = stored.items[0]
            facts = Facts(item.width, item.height, item.taken, item.duration)
            return dataclasses.replace(preview, facts=facts)
        return preview

    def count_pages(self, path: str) -> int:
        return self._encoder.call(query_worker.count_pages, path)

    def _make_ready(self, views: Sequence[View], progress: OnProgress) -> None:
        make_ready([view for view in views if view.recipe not in self._ready], progress)
        self._ready.update(view.recipe for view in views)

    def _stored(self, example: Example) -> _Stored | None:
        """The library's entry for the example, unless the file has changed since."""
        if not example.path or not (file := self._catalogue.find([example.path]).get(example.path)):
            return None
        items = self._items_of(file.id)
        try:
            unchanged = Stamp.of(os.stat(example.path))[:3] == file.stamp[:3]
        except OSError:
            offline = items and not is_deleted(os.fsencode(example.path))
            return _Stored(file.id, items, reachable=False) if offline else None
        return _Stored(file.id, items, reachable=True) if items and unchanged else None

    def _reachable(self, example: Example, stored: _Stored | None) -> Example:
        """The example itself, or its thumbnail while the file is offline."""
        if stored is None or stored.reachable:
            return example
        from ..media.thumbnail import decode_thumbnail

        item = _nearest_in_time(stored.items, example.seconds or 0)
        thumbnail = self._catalogue.thumbnails([item.row]).get(item.row)
        if thumbnail is None or example.region is None:
            return Example(thumbnail) if thumbnail else example
        x, y, width, height = example.region
        if not (0 <= x < x + width <= item.width and 0 <= y < y + height <= item.height):
            raise WhyalikeError(
                f"The region lies outside the {item.width} x {item.height} picture."
            )
        rows, columns, _ = decode_thumbnail(thumbnail).shape
        x, width = x * columns // item.width, max(1, width * columns // item.width)
        y, height = y * rows // item.height, max(1, height * rows // item.height)
        return Example(thumbnail, (x, y, width, height))


def _absolute(example: Example) -> Example:
    """A worker keeps the working directory that it started in."""
    path = example.path
    return example if path is None else dataclasses.replace(example, source=paths.absolute(path))


def _nearest_in_time(items: Sequence[Item], seconds: float) -> Item:
    return min(items, key=lambda item: abs((item.seconds or 0) - seconds))


def _stored_rows(example: Example, stored: _Stored) -> Ids:
    items = stored.items
    if example.seconds is not None:
        item = _nearest_in_time(items, example.seconds)
        exact = abs((item.seconds or 0) - example.seconds) < 1e-3
        items = [item] if exact or not stored.reachable else []
    return np.array([item.row for item in items], np.int64)[query_frames(len(items))]


@contextmanager
def _blaming(example: Example) -> Iterator[None]:
    name = example.path or "the picture data"
    try:
        yield
    except (UnreadableFile, WorkerDied) as error:
        raise UnreadableFile(f"Cannot read {name}: {error}.") from error
    except OSError as error:
        raise UnreadableFile(f"Cannot read {name}: {error.strerror}.") from error
