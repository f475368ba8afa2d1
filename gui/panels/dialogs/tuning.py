"""What tuning found: the weights and scores before and after."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from whyalike.engine import Tuning

from ...state import wording
from ...state.mix import Mix
from ..widgets import STRETCH, Table, button, label, row
from .prompts import Dialog


def _figures(*scores: float) -> list[str]:
    return [f"{100 * score:.1f}%" for score in scores]


class TuningDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        tuning: Tuning,
        labels: dict[str, str],
        mix: Mix,
        make_default: Callable[[], object],
    ) -> None:
        super().__init__(parent, "Tuned weights")
        self._weights, self._mix, self._make_default = tuning.weights, mix, make_default
        self.table = Table(
            "Scores before and after",
            ("Mix", "Right first", "Right in top 10", "mAP", *labels.values()),
        )
        mixes = [
            ("Before", tuning.before, tuning.default_weights),
            ("After", tuning.after, tuning.weights),
            *(
                (f"{labels[view]} alone", scores, {view: 1.0})
                for view, scores in tuning.views.items()
            ),
        ]
        self.table.fill(
            (
                name,
                *_figures(scores.p_at_1, scores.p_at_10, scores.map),
                *(wording.percent(weights.get(view, 0)) for view in labels),
            )
            for name, scores, weights in mixes
        )
        method = label(
            f"Each sub-folder counts as one subject. The weights were fitted on "
            f"{wording.counted(tuning.fitted_on, 'picture')}, and scored on "
            f"{tuning.queries:,} others.",
            "dim",
            wrap=True,
        )
        self.use = button("Use these weights", self._use, "primary")
        self.keep = button("Use and make the default", self._keep)
        buttons = row(STRETCH, button("Discard", self.reject), self.keep, self.use)
        self.arrange(self.table, method, buttons)
        self.resize(860, 340)

    def _use(self) -> None:
        self._mix.choose(self._weights)
        self.accept()

    def _keep(self) -> None:
        self._use()
        self._make_default()
