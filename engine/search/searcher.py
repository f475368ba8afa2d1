"""The reading side of a library: it keeps the codes in memory and answers queries."""

import threading
import time
from collections.abc import Iterable, Mapping

import numpy as np

from ..encodings.encoding import Encoding
from ..lanes import CONTENT_LANE, Lane, Weights
from ..runtime.arrays import Ids
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress
from ..store.catalogue import Catalogue
from ..store.records import Item
from .encode_query import encode_query
from .filtering import FilterMasks
from .inside import search_inside
from .query import EVERYTHING, Filter, Query
from .ranking import Ranking, Scan
from .reader import ExampleReader
from .snapshot import Snapshot

_RECHECK_OFFLINE_S = 1.0


class Searcher:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.reader = ExampleReader(catalogue, lambda file: self.items(catalogue.rows_of(file)))
        self._loading = threading.Lock()
        self._loaded: tuple[Snapshot, FilterMasks] | None = None
        self._has_regions = False  # They are as large as all other codes, so they wait to be asked.
        self._looking = threading.Lock()
        self._offline: tuple[bytes, ...] = ()
        self._offline_until = 0.0

    def close(self) -> None:
        self.reader.close()
        self._loaded = None

    def snapshot(self) -> Snapshot:
        return self._current()[0]

    def _current(self, with_regions: bool = False) -> tuple[Snapshot, FilterMasks]:
        with self._loading:
            previous = self._loaded[0] if self._loaded else None
            is_stale = previous is None or previous.generation != self._catalogue.generation()
            if not self._loaded or is_stale or with_regions > self._has_regions:
                snapshot = Snapshot.load(
                    self._catalogue, previous, with_regions or self._has_regions
                )
                self._has_regions |= with_regions
                self._loaded = snapshot, FilterMasks(self._catalogue, snapshot)
            return self._loaded

    def look_for_offline(self) -> tuple[bytes, ...]:
        """Items that are read afterwards agree with the answer."""
        with self._looking:
            self._offline = self._catalogue.offline_directories()
            self._offline_until = time.monotonic() + _RECHECK_OFFLINE_S
            return self._offline

    def items(self, rows: Iterable[int]) -> list[Item]:
        if time.monotonic() > self._offline_until:
            self.look_for_offline()
        return self._catalogue.items(rows, self._offline)

    def collection(self, within: Filter) -> Ids:
        rows = self._catalogue.newest_first()
        if within == EVERYTHING:
            return rows
        snapshot, masks = self._current()
        return rows[np.isin(rows, snapshot.rows[masks.allowed(within)])]

    def search(
        self,
        query: Query,
        within: Filter,
        lanes: Mapping[str, Lane],
        weights: Weights,
        regions: Encoding | None,
        progress: OnProgress,
    ) -> Ranking:
        if self._catalogue.is_empty():
            raise WhyalikeError("The library is empty: index a folder first.")
        snapshot, masks = self._current(with_regions=query.inside)
        asked = lanes
        if query.inside:
            if CONTENT_LANE not in lanes:
                raise WhyalikeError(f"Looking inside pictures needs the view {CONTENT_LANE}.")
            asked = {CONTENT_LANE: Lane(CONTENT_LANE, lanes[CONTENT_LANE].own)}
        question = encode_query(query, asked, self.reader, snapshot, progress)
        distances = {name: question.distances(asked[name], snapshot) for name in question.like}
        half_done = {n: question.half_done(asked[n], distances[n], snapshot) for n in distances}
        scan = Scan(
            snapshot,
            masks,
            self.items,
            lanes,
            weights,
            question.named,
            distances,
            {name: each for name, each in half_done.items() if each},
            {name: probes[0].scale(asked[name]) for name, probes in question.like.items()},
            self.reader.confirmer(question.sights),
            question.own_files,
            question.by_votes,
        )
        if query.inside:
            asking = self.reader.for_inside(question.sights, lanes, regions, progress)
            return search_inside(scan, masks.allowed(within), asking)
        return Ranking(scan, masks.allowed(within))
