"""One query's distances to every row, from which any lane is read without another scan."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..encodings.definition import Scale
from ..lanes import FUSED, Lane, Weights, check_lanes, check_weights, content_leads, lift, rescale
from ..media.file_types import Region
from ..runtime.arguments import check_count
from ..runtime.arrays import Ids, Mask
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from ..store.records import Coverage, Item
from . import variety
from .confirming import MOST_CANDIDATES, Confirmer
from .distances import MISSING, Distances
from .filtering import FilterMasks
from .fusion import HalfDone, completed, fuse
from .query import Filter
from .selection import smallest
from .snapshot import Snapshot
from .verdicts import CLOSE, closeness, mixed_closeness
from .voting import vote

_NO_ROWS = np.zeros(0, np.int64)
_JUDGED = 48  # The hits by which a lane is called close or not.
_item_fields = attrgetter(*(field.name for field in dataclasses.fields(Item)))


@dataclass(slots=True)
class Hit(Item):
    distance: float
    distances: dict[str, float]
    closeness: dict[str, float]  # From 0 to 1. A half or more is really close.
    votes: int | None  # For a video query.
    estimated: list[str]  # Weighted views that have yet to see it, so their distances are guessed.
    confirmed: bool = False  # Geometry shows the same place or object as in the query.
    box: Region | None = None  # Where in it the query lies, after a search inside pictures.


@dataclass(frozen=True)
class Scan:
    """What a search found, before any filter or weights."""

    snapshot: Snapshot
    masks: FilterMasks
    items: Callable[[Iterable[int]], list[Item]]
    lanes: Mapping[str, Lane]
    library_weights: Weights
    named: Weights  # The lanes that the query asks by name, each with its least share.
    distances: Mapping[str, Distances]
    half_done: Mapping[str, HalfDone]
    scales: Mapping[str, Scale]
    confirmer: Confirmer
    own_files: Collection[int]  # The query's own pictures, where they are in the library.
    by_votes: bool

    def completed(self, weights: Weights) -> dict[str, Distances]:
        return completed(self.distances, self.half_done, weights, self.named)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    _scan: Scan
    _allowed: Mask
    _same: Ids = field(default_factory=lambda: _NO_ROWS)  # The positions of confirmed rows.
    _is_varied: bool = False

    @property
    def views(self) -> list[str]:
        """Those that the query speaks to."""
        return list(self._scan.distances)

    @property
    def named(self) -> dict[str, float]:
        return dict(self._scan.named)

    @property
    def generation(self) -> int:
        return self._scan.snapshot.generation

    @property
    def same_files(self) -> set[int]:
        """The ids of those that are `confirmed`."""
        return set(self._scan.snapshot.files[self._same].tolist())

    @property
    def is_reordered(self) -> bool:
        """Whether confirming has changed anything."""
        return bool(len(self._same))

    @property
    def seen_inside(self) -> Coverage | None:
        """For a search inside pictures: how many files have region codes."""
        return None

    def within(self, within: Filter) -> Ranking:
        """The same search under another filter."""
        return replace(self, _allowed=self._scan.masks.allowed(within))

    def varied(self) -> Ranking:
        """The same search, with near-repeats thinned out of every lane."""
        return replace(self, _is_varied=True)

    def confirmed(
        self,
        weights: Weights | None = None,
        most: int = MOST_CANDIDATES,
        progress: OnProgress = ignore_progress,
    ) -> Ranking:
        """The same search, after a look at the geometry of the best hits under these weights.

        Up to `most` that show the same place or object then lead `fused`, under any weights of
        which Content's is the largest and none is negative.
        """
        scan, weights = self._scan, self.weights(weights)
        if not content_leads(weights):
            return self
        candidates = Ranking(scan, self._allowed).fused(weights, MOST_CANDIDATES)
        rows = np.array(scan.confirmer.same_rows(candidates, most, progress), np.int64)
        return replace(self, _same=np.searchsorted(scan.snapshot.rows, rows))

    def weights(self, weights: Weights | None = None) -> dict[str, float]:
        """`weights`, or the library's own, rescaled over the views that the query speaks to."""
        if weights is None:
            weights = self._scan.library_weights
            if not any(weights[view] for view in self.views):
                weights = dict.fromkeys(self.views, 1)
            weights = lift(weights, self.views, self.named)
        check_weights(weights, self._scan.lanes)
        return rescale(weights, self.views)

    def fused(
        self, weights: Weights | None = None, top: int = 20, *, confirm: bool = False
    ) -> list[Hit]:
        check_count(top, "The number of results")
        if confirm:
            most = MOST_CANDIDATES if self._is_varied else int(top)
            return self.confirmed(weights, most).fused(weights, top)
        return self._hits(self.weights(weights), int(top), self._allowed)

    def lane(self, view: str, top: int = 20) -> list[Hit]:
        check_lanes([view], self._scan.lanes)
        if view not in self.views:
            raise WhyalikeError(f"The query asks nothing of the view {view}.")
        return replace(self, _same=_NO_ROWS).fused({view: 1}, top)

    def hits_of(self, files: Iterable[int], weights: Weights | None = None) -> list[Hit]:
        """Those of the files that the filter allows, however far down they rank."""
        weights, allowed = self.weights(weights), np.zeros_like(self._allowed)
        spans = [self._scan.snapshot.span(file) for file in files]
        for span in spans:
            allowed[span] = self._allowed[span]
        if not allowed.any():
            return []
        if self._scan.by_votes:
            return self._hits(weights, len(spans), allowed)
        firsts = [span.start + allowed[span].argmax() for span in spans if allowed[span].any()]
        starts = np.array(firsts, np.int64)
        distances = self._scan.completed(weights)
        return self._describe(starts[None], starts, None, weights, distances)

    def seen(self, view: str) -> Coverage:
        """How many of the library's files the view has looked at."""
        check_lanes([view], self.views)
        snapshot = self._scan.snapshot
        starts = snapshot.file_starts[snapshot.live[snapshot.file_starts]]
        done = np.count_nonzero(self._scan.distances[view].steps[0, starts] != MISSING)
        return Coverage(int(done), len(starts))

    def is_close(self, view: str = FUSED, weights: Weights | None = None) -> bool:
        """False where none of a lane's best hits, besides the query itself, is really close."""
        if view != FUSED:
            check_lanes([view], self._scan.lanes)
            if view not in self.views:
                return True
        weights = self.weights(weights if view == FUSED else {view: 1})
        same = self._same if view == FUSED else _NO_ROWS
        others = Ranking(self._scan, self._allowed & ~self._own_rows(), same)
        return any_close(others.fused(weights, _JUDGED), weights)

    def _own_rows(self) -> Mask:
        own = np.zeros(len(self._allowed), bool)
        for file in self._scan.own_files:
            own[self._scan.snapshot.span(file)] = True
        return own

    def _hits(self, weights: Weights, top: int, allowed: Mask) -> list[Hit]:
        scan = self._scan
        weighted = {view: scan.distances[view] for view, weight in weights.items() if weight}
        if not any(each.complete for each in weighted.values()):
            seen = [each.steps[0] != MISSING for each in weighted.values()]
            allowed = allowed & np.logical_or.reduce(seen)
        if 1 in weights.values() and len(weighted) == 1 and not scan.by_votes:
            distances, values = weighted, next(iter(weighted.values())).steps  # Nothing to sum.
        else:
            distances = scan.completed(weights)
            values = fuse(distances, weights)
        votes: Ids | None
        depth = variety.depth_for(top) if self._is_varied else top
        if scan.by_votes:
            nearest, shown, votes = self._by_votes(values, allowed, depth)
        else:
            shown = self._nearest(values[0], allowed, depth)
            same = self._same[allowed[self._same]] if content_leads(weights) else _NO_ROWS
            files = scan.snapshot.files
            shown = np.r_[same, shown[~np.isin(files[shown], files[same])]]
            is_same = np.arange(len(shown)) < len(same)
            shown = shown[np.lexsort((values[0, shown], ~is_same))]
            nearest, votes = shown[None], None
        if self._is_varied:
            kept = variety.varied(shown, top, scan.snapshot, scan.lanes, scan.own_files)
            nearest, shown = nearest[:, kept], shown[kept]
            votes = None if votes is None else votes[kept]
        hits = self._describe(nearest, shown, votes, weights, distances)
        hits.sort(key=lambda hit: _order(hit, scan.own_files))
        return hits[:top]

    def _nearest(self, values: NDArray[Any], allowed: Mask, top: int) -> Ids:
        """The best row of each of the best files."""
        snapshot = self._scan.snapshot
        count = top
        while True:
            positions = smallest(values, count, allowed)
            _, firsts = np.unique(snapshot.files[positions], return_index=True)
            if len(firsts) >= top or len(positions) < count:
                break
            count *= 4  # Frames of a few videos have filled the list.
        best = positions[np.sort(firsts)]
        best = best[smallest(values[best], top, allowed[best])]
        # Among very many ties, the query's own picture must still be there.
        spans = [snapshot.span(file) for file in self._scan.own_files]
        own = [s.start + smallest(values[s], 1, allowed[s])[0] for s in spans if allowed[s].any()]
        return np.union1d(best, np.array(own, np.int64))

    def _by_votes(self, values: NDArray[Any], allowed: Mask, top: int) -> tuple[Ids, Ids, Ids]:
        """For the best files: each query frame's nearest row, the best row of all, and votes."""
        snapshot = self._scan.snapshot
        starts = snapshot.file_starts
        own = self._own_rows()[starts]
        tally = vote(values, starts, allowed[starts] & ~own)
        files = smallest(np.where(own, -np.inf, tally.scores()), top, allowed[starts])
        nearest = np.empty((len(values), len(files)), np.int64)
        best = np.empty(len(files), np.int64)
        for column, file in enumerate(snapshot.files[starts[files]]):
            span = snapshot.span(file)
            nearest[:, column] = span.start + values[:, span].argmin(axis=1)
            best[column] = span.start + values[:, span].min(axis=0).argmin()
        return nearest, best, tally.votes[files]

    def _describe(
        self,
        nearest: Ids,
        shown: Ids,
        votes: Ids | None,
        weights: Weights,
        weighted: Mapping[str, Distances],
    ) -> list[Hit]:
        """`weighted` has a distance, measured or estimated, for every lane that has a weight."""
        scan = self._scan
        at_nearest = {
            view: Distances(np.take_along_axis(d.steps, nearest, axis=1), d.step, d.complete)
            for view, d in {**scan.distances, **weighted}.items()
        }
        fused = fuse(at_nearest, weights, np.float64).mean(axis=0).tolist()
        distances: list[dict[str, float]] = [{} for _ in fused]
        close: list[dict[str, float]] = [{} for _ in fused]
        for view, nearby in at_nearest.items():
            values = (nearby.steps.mean(axis=0) * nearby.step).tolist()
            measured = np.take_along_axis(scan.distances[view].steps, nearest, axis=1).mean(axis=0)
            scaled = closeness(measured * scan.distances[view].step, scan.scales[view]).tolist()
            for index, is_measured in enumerate((measured != MISSING).tolist()):
                if is_measured or view in weighted:
                    distances[index][view] = values[index]
                if is_measured:
                    close[index][view] = scaled[index]

        is_same = (np.isin(shown, self._same) & content_leads(weights)).tolist()
        index_of = {row: index for index, row in enumerate(scan.snapshot.rows[shown].tolist())}
        hits = []
        for item in scan.items(index_of):
            index = index_of[item.row]
            hits.append(
                Hit(  # type: ignore[call-arg]
                    *_item_fields(item),
                    fused[index],
                    distances[index],
                    close[index],
                    None if votes is None else int(votes[index]),
                    [view for view in distances[index] if view not in close[index]],
                    is_same[index],
                )
            )
            hits[-1].box = self._box_of(hits[-1])
        return hits

    def _box_of(self, hit: Hit) -> Region | None:
        return None


def any_close(hits: Iterable[Hit], weights: Weights) -> bool:
    """A mix that only asks for unlikeness has no verdict, and passes."""
    verdicts = (1 if hit.confirmed else mixed_closeness(hit.closeness, weights) for hit in hits)
    return any(closeness is None or closeness >= CLOSE for closeness in verdicts)


def _order(hit: Hit, own_files: Collection[int]) -> tuple[Any, ...]:
    """Ties go to the query itself and then by path, never by which file was indexed first."""
    foreign = hit.file not in own_files
    if hit.votes is None:
        return not hit.confirmed, hit.distance, foreign, hit.path
    return foreign, -hit.votes, hit.distance, hit.path
