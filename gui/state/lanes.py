"""The ranked lists on show, kept in step with the ranking and the sliders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whyalike.engine import (
    DEEP_LANE,
    Hit,
    Library,
    Ranking,
    WhyalikeError,
    any_close,
    describe_inside,
)

from .background import Background
from .confirmation import Confirmation
from .events import Emitter
from .mix import Mix
from .preferences import Preferences
from .search import Search
from .tiles import Tile, stack_tiles
from .wording import ALIKE, SAME

FUSED = ""  # No view can have this name.
PAGE = 48


@dataclass(frozen=True)
class _Request:
    """All that decides a lane's content."""

    ranking: Ranking
    depth: int
    stacks: bool
    varied: bool
    weights: dict[str, float] | None


@dataclass(frozen=True)
class LaneResults:
    stacks: Sequence[Sequence[Hit]] = ()
    note: str = ""
    has_more: bool = False

    @property
    def hits(self) -> list[Hit]:
        return [hit for stack in self.stacks for hit in stack]


def headings(tiles: Sequence[Tile]) -> dict[int, str]:
    """Where the same place or object begins and ends, if any leads the lane."""
    leaders = [
        (place, isinstance(tile.item, Hit) and tile.item.confirmed)
        for place, tile in enumerate(tiles)
        if tile.stacked or not tile.in_open_stack
    ]
    if not (leaders and leaders[0][1]):
        return {}
    others = [place for place, is_same in leaders if not is_same]
    return {0: SAME} | dict.fromkeys(others[:1], ALIKE)


class Lanes:
    def __init__(
        self,
        library: Library,
        background: Background,
        search: Search,
        mix: Mix,
        preferences: Preferences,
    ) -> None:
        self.changed = Emitter[[str]]()
        self.restarted = Emitter[[str]]()  # The lane is ranked anew, so it scrolls to its top.
        self._library, self._search, self._mix = library, search, mix
        self._preferences = preferences
        self._thread = background.thread("lanes")
        self.confirmation = Confirmation(background)
        self._lanes: dict[str, LaneResults] = {}
        self._requests: dict[str, _Request] = {}
        self._depths: dict[str, int] = {}
        self._opened: dict[str, set[str]] = {}
        search.answered.connect(self._start_over)
        search.refreshed.connect(self.update)
        mix.changed.connect(self._remix)
        self.confirmation.changed.connect(self._show_confirmed)

    @property
    def busy(self) -> bool:
        return self._thread.busy

    def lane(self, name: str) -> LaneResults:
        return self._lanes.get(name, LaneResults())

    def shows(self, view: str) -> bool:
        """For a picture, the lane of words would only repeat Content, so it waits to be asked."""
        is_idle = view == DEEP_LANE and not self._mix.weights.get(view)
        ranking = self._search.ranking
        is_named = ranking is not None and view in ranking.named
        return self._preferences.shows_lane(view) and (is_named or not is_idle)

    def tiles(self, name: str) -> list[Tile]:
        tiles = stack_tiles(self.lane(name).stacks, self._opened.get(name, ()))
        is_waiting = self.confirmation.is_waiting_to_lead
        return [
            replace(tile, is_marked_same=True)
            if name == FUSED and is_waiting(tile.item.file)
            else tile
            for tile in tiles
        ]

    def toggle_stack(self, name: str, tile: Tile) -> None:
        opened = self._opened.setdefault(name, set())
        for stack in self.lane(name).stacks:
            paths = {hit.path for hit in stack}
            if tile.item.path in paths:
                self._opened[name] = opened - paths if opened & paths else opened | paths
        self.changed.emit(name)

    def extend(self, name: str) -> None:
        """The user has scrolled near the lane's end."""
        if self.lane(name).has_more and name in self._requests:
            self._depths[name] = 2 * self._requests[name].depth
            self.update()

    def update(self) -> None:
        """Compute the lanes that are out of date.

        Work under way is never dropped, or a slider that outran it would show nothing until it
        stopped. The steps that came meanwhile collapse into one.
        """
        ranking = self._search.ranking
        if ranking is None or self._thread.busy:
            return
        names = [FUSED, *filter(self.shows, self._mix.chosen)]
        wanted = {name: self._request(name, ranking) for name in names}
        due = {
            name: request for name, request in wanted.items() if request != self._requests.get(name)
        }
        if due:
            self._thread.submit(
                lambda: {name: self._compute(name, request) for name, request in due.items()},
                lambda lanes: self._arrive(due, lanes),
            )
        else:
            self.confirmation.follow(ranking, self._mix.weights)

    def _request(self, name: str, ranking: Ranking) -> _Request:
        weights = self._mix.weights if name == FUSED else None
        if weights is not None:
            ranking = self.confirmation.ranking_for(ranking, weights)
        depth, preferences = self._depths.get(name, PAGE), self._preferences
        return _Request(ranking, depth, preferences.stacks, preferences.varied, weights)

    def _show_confirmed(self) -> None:
        self.update()
        self.changed.emit(FUSED)

    def _start_over(self) -> None:
        self._thread.cancel()
        self.confirmation.start_over()
        self._depths, self._opened, self._requests = {}, {}, {}
        if self._search.ranking is None:
            self._lanes = {}
        self.update()

    def _remix(self) -> None:
        self._depths.pop(FUSED, None)
        self.update()

    def _compute(self, name: str, request: _Request) -> LaneResults:
        ranking = request.ranking.varied() if request.varied else request.ranking
        if name != FUSED and name not in ranking.views:
            return LaneResults(note="This query asks nothing of this view")
        weights = request.weights if name == FUSED else {name: 1.0}
        try:
            if request.stacks:
                stacks = self._library.stacked_lane(ranking, weights, request.depth)
            else:
                stacks = [[hit] for hit in ranking.fused(weights, request.depth)]
        except WhyalikeError as error:
            # While a slider passes through zero the results stay, but never for another query.
            before = self.lane(name) if name in self._requests else LaneResults()
            return replace(before, note=str(error), has_more=False)
        notes = [] if stacks else ["Nothing to show"]
        if stacks and not any_close((stack[0] for stack in stacks), ranking.weights(weights)):
            notes = ["Nothing really close"]
        seen = ranking.seen(DEEP_LANE) if DEEP_LANE in ranking.named else None
        if name == FUSED and seen and seen.done < seen.total:
            notes.append(f"Words have seen {seen.done:,} of {seen.total:,} files so far")
        if name == FUSED and (inside := ranking.seen_inside) and inside.done < inside.total:
            notes.append(describe_inside(inside))
        return LaneResults(stacks, ". ".join(notes), has_more=len(stacks) == request.depth)

    def _arrive(self, requests: dict[str, _Request], lanes: dict[str, LaneResults]) -> None:
        before = self._requests
        self._requests = before | requests
        self._lanes |= lanes
        self.update()
        for name, request in requests.items():
            if name not in before or before[name].weights != request.weights:
                self.restarted.emit(name)
            self.changed.emit(name)
