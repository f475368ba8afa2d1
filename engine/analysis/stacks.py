"""Stacks: bursts, RAW+JPEG pairs, Live Photos and plain copies, each shown as one result.

A file's stack is found in the whole library and not among a lane's hits, so it is the same in
every lane. A slider cannot wait for files to be read, so whatever thumbnails leave in doubt stays
apart: edits, documents, and files of several pages.
"""

import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from ..lanes import Lane
from ..media.file_types import RAW_SUFFIXES, suffix
from ..runtime.arrays import Codes, Pixels
from ..runtime.errors import WhyalikeError
from ..search.distances import hamming
from ..search.ranking import Hit
from ..search.searcher import Searcher
from ..search.snapshot import Snapshot
from ..store.catalogue import Catalogue
from ..store.records import Item, are_different_shots
from ..store.schema import FRAME_MASK
from .signatures import signature_views, signatures
from .union_find import UnionFind

_LIVE_PHOTO_S = 6
_BURST_GAP_S = 2
_BURST_DISTANCE = 0.33  # From its first shot. Two subjects shot in quick succession are no burst.
_COMPANION_DISTANCE = 0.42  # Namesakes that are further apart only happen to share a name.
_COPY_DISTANCE = 0.2
_COPY_BITS = 18  # Of each 64 that are scanned first.
_MOST_CANDIDATES, _MOST_MISSES = 512, 12
_ONE_PAGE_SUFFIXES = (".jpg", ".jpeg", ".heic")
_MOST_VERDICTS = 100_000


class Stacks:
    """Those of one snapshot, worked out as they are asked for. Any thread may call."""

    def __init__(
        self,
        catalogue: Catalogue,
        searcher: Searcher,
        snapshot: Snapshot,
        views: Mapping[str, Lane],
        earlier: Stacks | None,
    ) -> None:
        self.snapshot = snapshot
        self._catalogue, self._searcher, self._views = catalogue, searcher, views
        self._turn = threading.Lock()
        self._stacks = UnionFind()  # Of file ids.
        self._visited: set[int] = set()
        self._bursts: dict[int, list[int]] = {}
        # By file ids, which an edited file does not keep.
        self._verdicts: dict[tuple[object, ...], bool] = {}
        if earlier and len(earlier._verdicts) < _MOST_VERDICTS:
            self._verdicts = earlier._verdicts

    def fold(self, hits: Sequence[Hit]) -> list[list[Hit]]:
        """Stacks in the order of their best hits, each in lane order."""
        stacks = defaultdict(list)
        with self._turn:
            self._visit(hit.file for hit in hits)
            for hit in hits:
                stacks[self._stacks.leader(hit.file)].append(hit)
        return list(stacks.values())

    def files_with(self, hit: Hit) -> list[int]:
        """All of the stack that `fold` put the hit in."""
        with self._turn:
            return self._stacks.group(hit.file)

    def _visit(self, files: Iterable[int]) -> None:
        while new := set(files) - self._visited:
            self._visited |= new
            items = self._items(new)
            files = []
            for links in (self._copies, self._companions, self._burst_mates):
                for file, other in links(items):
                    self._stacks.join(file, other)
                    files.append(other)

    def _items(self, files: Iterable[int]) -> list[Item]:
        """A video stands for itself by its first frame."""
        spans = map(self.snapshot.span, files)
        return self._searcher.items(self.snapshot.rows[s.start] for s in spans if s.start < s.stop)

    def _distances(self, item: Item, others: Sequence[Item]) -> list[float]:
        """Without codes to go by, everything is far."""
        if not others:
            return []
        rows = np.array([item.row, *(other.row for other in others)], np.int64)
        signed = signatures(self._views, self.snapshot, rows)
        if signed is None:
            return [1.0] * len(others)
        return list(np.bitwise_count(signed[1:] ^ signed[0]).mean(axis=1) / 64)

    @cached_property
    def _first_words(self) -> Codes:
        """(2, rows, 8): two words of each row's code, side by side so that a scan takes no time."""
        words = np.zeros((2, len(self.snapshot.rows), 1), np.uint64)
        for view in signature_views(self._views)[:1]:
            for block in self.snapshot.blocks.get(view, []):
                words[:, block.positions, 0] = block.codes.view(np.uint64)[:, :2].T
        return words.view(np.uint8)

    def _copies(self, items: Sequence[Item]) -> Iterator[tuple[int, int]]:
        snapshot = self.snapshot
        contents: dict[bytes, Item] = {}
        for item in items:
            if item.fingerprint and contents.setdefault(item.fingerprint, item) is not item:
                yield item.file, contents[item.fingerprint].file
                continue
            place = snapshot.span(item.file).start
            first, second = self._first_words
            apart = hamming(first, first[place : place + 1])[0]
            near = np.flatnonzero(apart <= _COPY_BITS)
            # Among a million rows hundreds pass by chance, too many to fetch from the catalogue.
            also_apart = np.bitwise_count(second[near] ^ second[place]).sum(axis=1)
            near = near[apart[near] + also_apart <= 2 * _COPY_BITS]
            near = near[snapshot.live[near] & (snapshot.files[near] != item.file)]
            near = near[snapshot.rows[near] & FRAME_MASK <= 1]  # Pictures and first frames.
            if len(near):
                nearest = near[np.argsort(apart[near], kind="stable")[:_MOST_CANDIDATES]]
                others = self._searcher.items(snapshot.rows[nearest].tolist())
                yield from ((item.file, other.file) for other in self._copies_among(item, others))

    def _copies_among(self, item: Item, others: Sequence[Item]) -> Iterator[Item]:
        alike = []
        for other in others:
            if item.fingerprint and other.fingerprint == item.fingerprint:
                yield other
            elif _is_plain(item) and _is_plain(other) and not are_different_shots(item, other):
                alike.append(other)
        if not alike or self._is_print(item):
            return
        # Only misses count, so that all of many copies are found from whichever a lane meets first.
        misses = 0
        for distance, place in sorted(zip(self._distances(item, alike), itertools.count())):
            other = alike[place]
            if distance >= _COPY_DISTANCE or misses == _MOST_MISSES:
                break
            if self._stacks.are_joined(item.file, other.file):
                continue
            if self._look_the_same(item, other) and not self._is_print(other):
                yield other
            else:
                misses += 1

    def _companions(self, items: Sequence[Item]) -> Iterator[tuple[int, int]]:
        """What one press of the shutter wrote under one name."""
        for item in items:
            others = [o for o in self._items(self._catalogue.namesakes(item)) if _pair(item, o)]
            for other, distance in zip(others, self._distances(item, others), strict=True):
                if distance < _COMPANION_DISTANCE:
                    yield item.file, other.file

    def _burst_mates(self, items: Sequence[Item]) -> Iterator[tuple[int, int]]:
        for item in items:
            if item.shot_at is not None and _is_plain(item) and item.file not in self._bursts:
                self._split_into_bursts(
                    self._items(self._catalogue.shots_around(item, _BURST_GAP_S))
                )
            burst = self._bursts.get(item.file, [item.file])
            yield from (
                (item.file, other) for other in (burst if burst[0] == item.file else burst[:1])
            )

    def _split_into_bursts(self, shots: list[Item]) -> None:
        """`shots` follow each other quickly. A burst ends where the scene has moved on."""
        shots = sorted(filter(_is_plain, shots), key=lambda shot: (shot.taken, shot.path))
        while shots:
            first, following = shots[0], shots[1:_MOST_CANDIDATES]
            burst = [first]
            for shot, distance in zip(following, self._distances(first, following), strict=True):
                if distance > _BURST_DISTANCE or not self._is_next_shot(burst[-1], shot):
                    break
                burst.append(shot)
            files = [shot.file for shot in burst]
            self._bursts |= dict.fromkeys(files, files)
            shots = shots[len(burst) :]

    def _is_next_shot(self, shot: Item, following: Item) -> bool:
        """An edit keeps its source's capture time, and a scanner stamps many pages in a moment."""
        if self._is_print(shot):
            return False
        from .copies.overlay import match_thumbnails

        def has_moved(first: Pixels, second: Pixels) -> bool:
            return match_thumbnails(first, second) is None

        if shot.taken != following.taken or self._look_the_same(shot, following):
            return True
        return self._verdict(has_moved, "moved", shot, following)

    def _is_print(self, item: Item) -> bool:
        from .copies.layout import is_print

        return not self._verdict(lambda thumbnail: not is_print(thumbnail), "photo", item)

    def _look_the_same(self, first: Item, second: Item) -> bool:
        from .copies.overlay import look_the_same

        pair = sorted((first, second), key=lambda item: item.row)
        return self._verdict(look_the_same, "same", *pair) and all(map(self._has_one_page, pair))

    def _has_one_page(self, item: Item) -> bool:
        key = "one page", item.file
        if suffix(item.path) not in _ONE_PAGE_SUFFIXES and key not in self._verdicts:
            with suppress(WhyalikeError, OSError):
                self._verdicts[key] = self._searcher.reader.count_pages(item.path) == 1
        return self._verdicts.get(key, suffix(item.path) in _ONE_PAGE_SUFFIXES)

    def _verdict(self, test: Callable[..., bool], name: str, *items: Item) -> bool:
        """What `test` says of the items' thumbnails. False where one is missing or damaged."""
        from ..media.thumbnail import decode_thumbnail

        key = name, *(item.file for item in items)
        if key not in self._verdicts:
            thumbnails = self._catalogue.thumbnails(item.row for item in items)
            try:
                pixels = [decode_thumbnail(thumbnails[item.row]) for item in items]
            except KeyError, OSError:
                return False
            self._verdicts[key] = test(*pixels)
        return self._verdicts[key]


def _is_plain(item: Item) -> bool:
    return item.duration is None and suffix(item.path) not in RAW_SUFFIXES


def _pair(first: Item, second: Item) -> bool:
    """Whether two namesakes are a still with its RAW file or its Live Photo's clip."""
    is_short = max(first.duration or 0, second.duration or 0) <= _LIVE_PHOTO_S
    has_still = first.duration is None or second.duration is None
    return is_short and has_still and not (_is_plain(first) and _is_plain(second))
