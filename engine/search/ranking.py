"""One query's distances to every row, from which any lane is read without another scan."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..encodings import View
from ..runtime.arrays import Ids, Mask
from ..runtime.errors import WhyalikeError
from ..store.records import Item
from .distances import MISSING, Distances
from .filtering import FilterMasks
from .fusion import Weights, check_views, fuse, rescale
from .query import Filter
from .selection import Rarity, smallest
from .snapshot import Snapshot
from .voting import vote

_item_fields = attrgetter(*(field.name for field in dataclasses.fields(Item)))


@dataclass(slots=True)
class Hit(Item):
    distance: float
    distances: dict[str, float]
    closeness: dict[str, float]  # How rare so close a match is in this library, from 0 to 1.
    votes: int | None  # For a video query.


@dataclass(frozen=True)
class Scan:
    """What a search found, before any filter or weights."""

    snapshot: Snapshot
    masks: FilterMasks
    items: Callable[[Iterable[int]], list[Item]]
    library_views: Mapping[str, View]
    default_weights: Weights
    distances: Mapping[str, Distances]
    plain_views: Collection[str]  # Asked with one picture, so their distances are comparable.
    own_files: Collection[int]  # The query's own pictures, where they are in the library.
    by_votes: bool
    _rarities: dict[str, Rarity] = field(default_factory=dict)

    def rarity(self, view: str) -> Rarity:
        if view not in self._rarities:
            steps = self.distances[view].steps
            self._rarities[view] = Rarity(steps[len(steps) // 2], self.snapshot.live)
        return self._rarities[view]


class Ranking:
    def __init__(self, scan: Scan, within: Filter) -> None:
        self._scan = scan
        self._allowed = scan.masks.allowed(within)
        self.views = list(scan.distances)  # Those that the query speaks to.
        self.generation = scan.snapshot.generation

    def within(self, within: Filter) -> "Ranking":
        """The same search under another filter."""
        return Ranking(self._scan, within)

    def weights(self, weights: Weights | None = None) -> dict[str, float]:
        """`weights`, or the library's own, rescaled over the views that the query speaks to."""
        weights = self._scan.default_weights if weights is None else weights
        check_views(weights, self._scan.library_views)
        return rescale(weights, self.views)

    def fused(self, weights: Weights | None = None, top: int = 20) -> list[Hit]:
        weights = self.weights(weights)
        alone = [view for view, weight in weights.items() if weight == 1]
        if alone and not self._scan.by_votes:  # Its distances need no summing.
            return self._hits(self._scan.distances[alone[0]].steps, {alone[0]: 1}, top)
        return self._hits(fuse(self._scan.distances, weights), weights, top)

    def lane(self, view: str, top: int = 20) -> list[Hit]:
        check_views([view], self._scan.library_views)
        if view not in self.views:
            raise WhyalikeError(f"The query asks nothing of the view {view}.")
        return self.fused({view: 1}, top)

    def hits_of(self, files: Iterable[int], weights: Weights | None = None) -> list[Hit]:
        """Those of the files that the filter allows, however far down they rank."""
        weights, allowed = self.weights(weights), np.zeros_like(self._allowed)
        spans = [self._scan.snapshot.span(file) for file in files]
        for span in spans:
            allowed[span] = self._allowed[span]
        if not allowed.any():
            return []
        if self._scan.by_votes:
            return self._hits(fuse(self._scan.distances, weights), weights, len(spans), allowed)
        starts = np.array([span.start for span in spans if allowed[span].any()], np.int64)
        return self._describe(starts[None], starts, None, weights)

    def is_close(self, view: str) -> bool:
        """False where even the best match besides the query is not really close."""
        scan = self._scan
        close = scan.library_views[view].close
        if close is None or view not in scan.plain_views:
            return True
        distances = scan.distances[view]
        others = self._allowed & ~self._own_rows()
        return bool(((distances.steps <= int(close / distances.step)) & others).any())

    def _own_rows(self) -> Mask:
        own = np.zeros(len(self._allowed), bool)
        for file in self._scan.own_files:
            own[self._scan.snapshot.span(file)] = True
        return own

    def _hits(
        self, values: NDArray[Any], weights: Weights, top: int, allowed: Mask | None = None
    ) -> list[Hit]:
        """`values` (query frames, rows) orders the rows as `weights` would."""
        if top < 1:
            raise WhyalikeError(f"The number of results must be 1 or more, not {top}.")
        allowed = self._allowed if allowed is None else allowed
        if not all(self._scan.distances[view].complete for view in weights):
            allowed = allowed & (values[0] < (MISSING if values.dtype == np.uint16 else np.inf))
        if self._scan.by_votes:
            hits = self._describe(*self._by_votes(values, allowed, top), weights)
        else:
            positions = self._nearest(values[0], allowed, top)
            hits = self._describe(positions[None], positions, None, weights)
        hits.sort(key=lambda hit: _order(hit, self._scan.own_files))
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
        own = [s.start + int(values[s].argmin()) for s in spans if allowed[s].any()]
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

    def _describe(self, nearest: Ids, shown: Ids, votes: Ids | None, weights: Weights) -> list[Hit]:
        scan = self._scan
        at_nearest = {
            view: Distances(np.take_along_axis(d.steps, nearest, axis=1), d.step, d.complete)
            for view, d in scan.distances.items()
        }
        fused = fuse(at_nearest, weights, np.float64).mean(axis=0).tolist()
        distances: list[dict[str, float]] = [{} for _ in fused]
        closeness: list[dict[str, float]] = [{} for _ in fused]
        for view, nearby in at_nearest.items():
            steps = nearby.steps.mean(axis=0)
            values, rarities = (steps * nearby.step).tolist(), scan.rarity(view).of(steps).tolist()
            for index in np.flatnonzero(steps != MISSING).tolist():
                distances[index][view], closeness[index][view] = values[index], rarities[index]
        index_of = {row: index for index, row in enumerate(scan.snapshot.rows[shown].tolist())}
        hits = []
        for item in scan.items(index_of):
            index = index_of[item.row]
            hits.append(
                Hit(  # type: ignore[call-arg]
                    *_item_fields(item),
                    fused[index],
                    distances[index],
                    closeness[index],
                    None if votes is None else int(votes[index]),
                )
            )
        return hits


def _order(hit: Hit, own_files: Collection[int]) -> tuple[Any, ...]:
    """Ties go to the query itself and then by path, never by which file was indexed first."""
    foreign = hit.file not in own_files
    if hit.votes is None:
        return hit.distance, foreign, hit.path
    return foreign, -hit.votes, hit.distance, hit.path
