"""Getting an example's codes or pixels: from the library where it has them, else from the file."""

import dataclasses
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np

from ..encodings.definition import Colour
from ..encodings.encoding import Encoding
from ..encodings.model_files import is_ready, make_ready
from ..lanes import CONTENT_LANE, Lane
from ..media.file_types import Facts, is_whole_jpeg
from ..media.walk import is_deleted, is_in_cloud
from ..runtime.arrays import Codes, Ids
from ..runtime.errors import Cancelled, UnreadableFile, WhyalikeError
from ..runtime.progress import OnProgress
from ..runtime.workers import WorkerDied, WorkerProcess, ready_worker
from ..store import paths
from ..store.catalogue import Catalogue
from ..store.records import Item, Stamp
from . import query_worker
from .confirming import Confirmer, Sight, compare_thumbnails
from .inside import Asking
from .query import Example
from .query_worker import Preview
from .snapshot import Snapshot
from .voting import query_frames

log = logging.getLogger(__name__)

WORDS_IDLE_S = 120  # The network for words takes much memory, and is let go after this long.


class _Stored(NamedTuple):
    file: int
    items: list[Item]  # The picture, or all the frames of a video.
    reachable: bool


class Encoded(NamedTuple):
    codes: dict[str, Codes]  # By encoding: one code, or one for each frame of a clip.
    file: int | None  # Its id in the library.
    sight: Sight | None  # None for a whole clip.


class ExampleReader:
    def __init__(self, catalogue: Catalogue, items_of: Callable[[int], list[Item]]) -> None:
        self._catalogue = catalogue
        self._items_of = items_of
        self._ready: set[Encoding] = set()
        self._unavailable: set[Encoding] = set()
        # Workers of their own, so that a search never waits behind a large preview.
        self.encoder = ready_worker()
        self._previewer, self._words = WorkerProcess(), WorkerProcess()
        self._matcher = self.encoder  # For a single search, it is not worth another process.
        self._words_timer: threading.Timer | None = None

    def close(self) -> None:
        if self._words_timer:
            self._words_timer.cancel()
        for worker in (self.encoder, self._previewer, self._words, self._matcher):
            worker.close()

    def warm_up(self, lanes: Sequence[Lane], snapshot: Snapshot) -> None:
        from ..media.thumbnail import encode_thumbnail

        encodings = [one for one in _worth_encoding(lanes, snapshot) if is_ready(one)]
        blank = encode_thumbnail(np.zeros((8, 8, 3), np.uint8))
        self.encoder.call(query_worker.encode_example, Example(blank), encodings)
        self.preview(Example(blank), 8, lanes)
        if self._matcher is self.encoder:
            self._matcher = WorkerProcess(background=True)
        self._matcher.call(compare_thumbnails, [blank], [blank])

    def confirmer(self, examples: Sequence[Sight]) -> Confirmer:
        return Confirmer(examples, self._catalogue.thumbnails, self._matcher)

    def for_inside(
        self,
        sights: Sequence[Sight],
        lanes: Mapping[str, Lane],
        regions: Encoding | None,
        progress: OnProgress,
    ) -> Asking:
        if not sights:
            raise WhyalikeError("Choose one moment of the video to look for inside pictures.")
        if not is_whole_jpeg(sights[0].thumbnail):
            raise WhyalikeError("The query has lost its thumbnail: index again to make it.")
        self._made_ready([lanes[CONTENT_LANE].current], False, progress)
        workers = self.encoder, self._matcher
        return Asking(sights[0].thumbnail, regions, self._catalogue.thumbnails, *workers)

    def encode(
        self, example: Example, lanes: Sequence[Lane], snapshot: Snapshot, progress: OnProgress
    ) -> Encoded:
        example = absolute(example)
        stored, encodings = self._stored(example), _worth_encoding(lanes, snapshot)
        codes, thumbnail = {}, b""
        if stored and example.region is None:
            rows = _stored_rows(example, stored)
            thumbnail = b"".join(self._catalogue.thumbnails(rows[:1].tolist()).values())
            for encoding in encodings if len(rows) else ():
                with suppress(KeyError):
                    codes[encoding.name] = snapshot.codes(encoding.name, rows)
        if stored:  # The file is not opened to tell, since it may be in the cloud.
            is_whole = example.seconds is None and example.region is None
            is_whole_clip = is_whole and stored.items[0].duration is not None
        else:
            is_whole_clip = query_worker.is_clip(example)
        if stored and not stored.reachable and is_whole_clip and codes:
            return Encoded(codes, stored.file, None)  # A thumbnail cannot stand for all frames.
        if lacking := [encoding for encoding in encodings if encoding.name not in codes]:
            if is_whole_clip:
                lacking, codes = encodings, {}  # Every encoding must see the same frames.
            lacking = self._made_ready(lacking, len(lacking) < len(encodings), progress)
            with blaming(example):
                source = self._reachable(example, stored)
                fresh, thumbnail = self.encoder.call(query_worker.encode_example, source, lacking)
            codes |= fresh
        elif stored and stored.reachable and not (is_whole_clip or is_whole_jpeg(thumbnail)):
            with suppress(WhyalikeError, OSError):  # Its codes are enough for most of a search.
                thumbnail = self.encoder.call(query_worker.encode_example, example, [])[1]
        sight = Sight(thumbnail, None if stored and not stored.reachable else example)
        return Encoded(codes, stored.file if stored else None, None if is_whole_clip else sight)

    def encode_words(
        self, text: str, lane: Lane, snapshot: Snapshot, progress: OnProgress
    ) -> dict[str, Codes]:
        encodings = [
            one for one in _worth_encoding([lane], snapshot) if one.definition.word_features
        ]
        if not encodings:
            raise WhyalikeError("Words need the deep pass, which has seen no picture yet.")
        if not all(is_ready(one, for_words=True) for one in encodings):
            make_ready(encodings, progress)
        if self._words_timer:
            self._words_timer.cancel()
        try:
            return {one.name: self._words.call(Encoding.word_codes, one, text) for one in encodings}
        finally:
            self._words_timer = threading.Timer(WORDS_IDLE_S, self._words.rest)
            self._words_timer.daemon = True
            self._words_timer.start()

    def encode_palette(
        self, colours: Sequence[Colour], lane: Lane, snapshot: Snapshot
    ) -> dict[str, Codes]:
        return {
            one.name: self.encoder.call(Encoding.palette_codes, one, colours)
            for one in _worth_encoding([lane], snapshot)
            if one.definition.palette_features
        }

    def preview(self, example: Example, side: int, lanes: Iterable[Lane]) -> Preview:
        example = absolute(example)
        stored = self._stored(example)
        with blaming(example):
            source = self._reachable(example, stored)
            encodings = [lane.current for lane in lanes]
            preview = self._previewer.call(query_worker.render_example, source, side, encodings)
        if stored and not stored.reachable:
            item = stored.items[0]
            facts = Facts(item.width, item.height, item.taken, item.duration)
            return dataclasses.replace(preview, facts=facts)
        return preview

    def reachable(self, example: Example) -> Example:
        """The example itself, or its thumbnail while the file is offline."""
        example = absolute(example)
        return self._reachable(example, self._stored(example))

    def count_pages(self, path: str) -> int:
        return self.encoder.call(query_worker.count_pages, path)

    def _made_ready(
        self, encodings: Sequence[Encoding], has_others: bool, progress: OnProgress
    ) -> list[Encoding]:
        """A search goes on without a deep model that cannot be had, if it has anything else."""
        has_others |= not all(one.definition.is_deep for one in encodings)
        for encoding in encodings:
            is_optional = has_others and encoding.definition.is_deep
            if encoding in self._ready or (is_optional and encoding in self._unavailable):
                continue
            try:
                if not is_ready(encoding):
                    make_ready([encoding], progress)
                self._ready.add(encoding)
            except WhyalikeError as error:
                if isinstance(error, Cancelled) or not is_optional:
                    raise
                log.warning("Searching without the deep pass: %s", error)
                self._unavailable.add(encoding)
        return [encoding for encoding in encodings if encoding in self._ready]

    def _stored(self, example: Example) -> _Stored | None:
        """The library's entry for the example, unless the file has changed since."""
        if example.file and (items := self._items_of(example.file)) and not items[0].online:
            return _Stored(example.file, items, reachable=False)
        if not example.path or not (file := self._catalogue.find([example.path]).get(example.path)):
            return None
        items = self._items_of(file.id)
        try:
            status = os.stat(example.path)
        except OSError:
            offline = items and not (items[0].online and is_deleted(os.fsencode(example.path)))
            return _Stored(file.id, items, reachable=False) if offline else None
        if not items or Stamp.of(status)[:3] != file.stamp[:3]:
            return None
        return _Stored(file.id, items, reachable=not is_in_cloud(status))

    def _reachable(self, example: Example, stored: _Stored | None) -> Example:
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


def _worth_encoding(lanes: Iterable[Lane], snapshot: Snapshot) -> list[Encoding]:
    """Those that some picture of the library has. The rest could be compared with nothing."""
    encodings = dict.fromkeys(encoding for lane in lanes for encoding in lane.encodings)
    return [encoding for encoding in encodings if encoding.name in snapshot.blocks]


def absolute(example: Example) -> Example:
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
def blaming(example: Example) -> Iterator[None]:
    name = example.path or "the picture data"
    try:
        yield
    except (UnreadableFile, WorkerDied) as error:
        raise UnreadableFile(f"Cannot read {name}: {error}.") from error
    except OSError as error:
        raise UnreadableFile(f"Cannot read {name}: {error.strerror}.") from error
