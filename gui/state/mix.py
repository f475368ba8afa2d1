"""Where the sliders stand."""

from collections.abc import Collection, Mapping

from whyalike.engine import WhyalikeError, rescale

from .events import Emitter

_SAME = 0.006  # Sliders move in hundredths.


class Mix:
    """One value from -1 to 1 for each view. Moving one slider moves no other."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.chosen = dict(weights)
        self.changed = Emitter[[]]()
        self._addressed: set[str] = set()
        self._lifted: dict[str, float] = {}

    @property
    def weights(self) -> dict[str, float]:
        return self.chosen | self._lifted

    def shares(self, views: Collection[str]) -> dict[str, float]:
        """What each of `views` counts for when the query speaks to those alone."""
        return _shares(self.weights, views)

    def move(self, view: str, value: float) -> None:
        self._lifted.pop(view, None)
        self.chosen[view] = value
        self.changed.emit()

    def choose(self, weights: Mapping[str, float]) -> None:
        self._lifted = {}
        self.chosen = _shares(weights, self.chosen)
        self.changed.emit()

    def fit_views(self, default: Mapping[str, float]) -> None:
        """Take on the views of `default`, and its weights too if only views at zero are left."""
        if list(default) != list(self.chosen):
            kept = {view: self.chosen.get(view, 0) for view in default}
            self.chosen = kept if any(kept.values()) else dict(default)
            self.changed.emit()

    def address(self, shares: Mapping[str, float]) -> None:
        """Lift the views that the query names, by words, a palette or a picture, to `shares`.

        Someone who types words or picks blue expects to see it at once, wherever that slider
        stood. It goes back when the query no longer names the view.
        """
        others = sum(abs(weight) for view, weight in self.chosen.items() if view not in shares)
        lifted = {view: value for view, value in self._lifted.items() if view in shares}
        for view in set(shares) - self._addressed:
            level = min(others * shares[view] / (1 - shares[view]), 1) or 1
            lifted[view] = max(self.chosen.get(view, 0), level)
        self._addressed = set(shares)
        if lifted != self._lifted:
            self._lifted = lifted
            self.changed.emit()

    def preset(self, presets: Mapping[str, Mapping[str, float]]) -> str | None:
        """The one of `presets` that the sliders stand at."""
        return next((name for name in presets if self._matches(presets[name])), None)

    def _matches(self, weights: Mapping[str, float]) -> bool:
        ours, theirs = self.shares(self.chosen), _shares(weights, self.chosen)
        return all(abs(ours[view] - theirs[view]) < _SAME for view in ours)


def _shares(weights: Mapping[str, float], views: Collection[str]) -> dict[str, float]:
    try:
        return rescale(weights, views)
    except WhyalikeError:  # All zero, which the fused lane reports.
        return dict.fromkeys(views, 0.0)
