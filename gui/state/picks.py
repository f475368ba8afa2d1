"""Results marked right or wrong, and the sliders that follow from them."""

from collections.abc import Iterable

from whyalike.engine import Hit, Item, fit_picks

from .background import Background
from .events import Emitter
from .lanes import FUSED, Lanes
from .mix import Mix
from .search import Search


class Picks:
    def __init__(self, background: Background, search: Search, mix: Mix, lanes: Lanes) -> None:
        self.learning = False
        self.changed = Emitter[[]]()
        self._mix, self._lanes = mix, lanes
        self._thread = background.thread("picks")
        self._marks: dict[str, tuple[Hit, bool]] = {}
        self._start = mix.weights
        self._unmarked: list[Hit] = []
        self._search = search
        self._query = search.query
        search.answered.connect(self._follow_query)

    @property
    def busy(self) -> bool:
        return self._thread.busy

    def verdict(self, path: str) -> bool | None:
        return self._marks[path][1] if path in self._marks else None

    def judges(self, item: Item) -> bool:
        """Whether + and − on `item` mean right and wrong just now."""
        return self.learning and isinstance(item, Hit)

    def hits(self, right: bool) -> list[Hit]:
        return [hit for hit, verdict in self._marks.values() if verdict == right]

    def toggle_learning(self) -> None:
        self.learning = not self.learning
        self._forget()

    def mark(self, items: Iterable[Item], right: bool) -> None:
        """Giving a result the mark that it has takes the mark off."""
        if not self._marks:
            self._start, self._unmarked = self._mix.weights, self._lanes.lane(FUSED).hits
        for hit in (item for item in items if isinstance(item, Hit)):
            if self.verdict(hit.path) == right:
                del self._marks[hit.path]
            else:
                self._marks[hit.path] = hit, right
        self.learning = True
        self.changed.emit()
        self._fit()

    def _fit(self) -> None:
        right, wrong = self.hits(True), self.hits(False)
        start, unmarked = self._start, self._unmarked

        def fit() -> dict[str, float]:
            return fit_picks(right, wrong, start, unmarked) if right or wrong else start

        self._thread.cancel()
        self._thread.submit(fit, lambda weights: self._mix.choose(weights, exactly=True))

    def _follow_query(self) -> None:
        # A marked hit holds its distances to one query, so it says nothing about another.
        if self._search.query != self._query:
            self._query = self._search.query
            self._forget()

    def _forget(self) -> None:
        self._thread.cancel()
        self._marks = {}
        self.changed.emit()
