"""Where the sliders stand."""

from collections.abc import Collection, Mapping

from whyalike.engine import Ranking, WhyalikeError, lift, rescale

from .events import Emitter

_SAME = 0.006  # Sliders move in hundredths.


class Mix:
    """One value from -1 to 1 for each view. Moving one slider moves no other."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.chosen = dict(weights)
        self.changed = Emitter[[]]()
        self._asked: Collection[str] = ()
        self._named: dict[str, float] = {}
        self._wishes: Mapping[str, object] = {}  # What the query asks of each view that it names.
        self._lifted: dict[str, float] = {}  # Named views, until the user takes their sliders over.

    @property
    def weights(self) -> dict[str, float]:
        """The chosen ones, with the views that the query names lifted as the engine does it."""
        return {view: self._lifted.get(view, weight) for view, weight in self.chosen.items()}

    def shares(self, views: Collection[str]) -> dict[str, float]:
        """What each of `views` counts for when the query speaks to those alone."""
        return _shares(self.weights, views)

    def move(self, view: str, value: float) -> None:
        self._lifted.pop(view, None)
        self.chosen[view] = value
        self.changed.emit()

    def choose(self, weights: Mapping[str, float], exactly: bool = False) -> None:
        """Unless taken `exactly`, a view that the query names is lifted above them."""
        self.chosen = _shares(weights, self.chosen)
        self._lift(() if exactly else self._named)
        self.changed.emit()

    def fit_views(self, default: Mapping[str, float]) -> None:
        """Take on the views of `default`, and its weights too if only views at zero are left."""
        if list(default) != list(self.chosen):
            kept = {view: self.chosen.get(view, 0) for view in default}
            self.chosen = kept if any(kept.values()) else dict(default)
            self.changed.emit()

    def follow(self, ranking: Ranking | None, wishes: Mapping[str, object]) -> None:
        """A slider stays where the user put it only while its view is asked for the same thing."""
        asked, named = (ranking.views, ranking.named) if ranking else ((), {})
        if (asked, wishes) == (self._asked, self._wishes):
            return
        before = self.weights
        self._asked, self._named = asked, named
        self._lift([v for v in named if v in self._lifted or wishes[v] != self._wishes.get(v)])
        self._wishes = wishes
        if self.weights != before:
            self.changed.emit()

    def _lift(self, views: Collection[str]) -> None:
        lifted = lift(self.chosen, self._asked, {view: self._named[view] for view in views})
        self._lifted = {view: lifted[view] for view in views}

    def preset(self, presets: Mapping[str, Mapping[str, float]]) -> str | None:
        """The one of `presets` that the sliders stand at."""
        return next((name for name in presets if self._matches(presets[name])), None)

    def _matches(self, weights: Mapping[str, float]) -> bool:
        ours, theirs = _shares(self.chosen, self.chosen), _shares(weights, self.chosen)
        return all(abs(ours[view] - theirs[view]) < _SAME for view in ours)


def _shares(weights: Mapping[str, float], views: Collection[str]) -> dict[str, float]:
    try:
        return rescale(weights, views)
    except WhyalikeError:  # All zero, which the fused lane reports.
        return dict.fromkeys(views, 0.0)
