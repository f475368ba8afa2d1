"""The top of a view's lane: its name, its slider, and the query as it sees it."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor

from whyalike.engine import Example

from ...state import queries, wording
from ...state.session import Session
from .. import theme
from ..bridge import follow
from ..drop_target import DropTarget
from ..picture import PictureBox
from ..widgets import STRETCH, IconButton, Line, column, label, row, tooltip
from .lane_header import LaneHeader
from .weight_slider import WeightSlider

_INVITATION = "Drop a picture here for this view alone"


class ViewHeader(LaneHeader):
    def __init__(self, session: Session, view: str) -> None:
        super().__init__()
        self._session, self._view = session, view
        name = session.contents.labels[view]
        title = Line(name, "heading", shorter=name.partition(" (")[0])
        title.setToolTip(tooltip(name))
        self.share = label(role="dim")
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.share.setFixedSize(self.fontMetrics().size(0, "−100%"))
        self.slider = WeightSlider(name, self.stripe)
        self.slider.valueChanged.connect(lambda value: session.mix.move(view, value / 100))
        self.rendering = PictureBox(f"The query as {name} sees it")
        self.rendering.setToolTip(tooltip(self.rendering.accessibleName(), _INVITATION))
        self.release = IconButton(
            "close",
            f"Stop using this picture for {name}",
            lambda: session.search.ask_view(view, None),
        )
        self.rendering.setLayout(row(STRETCH, column(self.release, STRETCH)))
        heading = row(title, self.share, gap=0)
        self.arrange(heading, self.slider, self.rendering, gap=4)
        DropTarget(
            self, session.notices, lambda ones: session.search.ask_view(view, Example(ones[0]))
        )
        follow(self, self._show_weight, session.mix.changed, session.search.answered)
        follow(self, self._show_query, session.search.answered, session.previews.changed)

    def stripe(self) -> QColor:
        return theme.accent(self._view, self._session.contents.labels)

    def _show_weight(self) -> None:
        mix, ranking = self._session.mix, self._session.search.ranking
        shares = mix.shares(ranking.views if ranking else mix.chosen)
        self.share.setText(wording.percent(shares[self._view]) if self._view in shares else "")
        self.slider.setEnabled(self._view in shares)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * mix.weights.get(self._view, 0)))

    def _show_query(self) -> None:
        query = self._session.search.query
        view = self._session.contents.views.get(self._view)
        self.release.setVisible(self._view in query.for_view)
        if query.text and view and view.takes_words:
            self.rendering.hint = f"“{query.text}”"
        else:
            self.rendering.hint = "" if queries.example_for(query, self._view) else _INVITATION
        self.rendering.show_pixels(self._session.previews.rendering(query, view))
