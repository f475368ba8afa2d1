"""The tops of the lanes."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QSizePolicy, QStyledItemDelegate, QWidget

from whyalike.engine import Example, plain

from ...state import queries, wording
from ...state.contents import ContentsMonitor
from ...state.mix import Mix
from ...state.search import Search
from ...state.session import Session
from .. import theme
from ..bridge import follow
from ..mime import DropTarget
from ..picture import PictureBox
from ..widgets import STRETCH, IconButton, Line, Menus, Part, column, label, row, tooltip
from .weight_slider import WeightSlider

_INVITATION = "Drop a picture here for this view alone"


class LaneHeader(QWidget):
    """What all headers share: a size, a background and a stripe of colour."""

    def arrange(self, *parts: Part, gap: int) -> None:
        self._box = column(*parts, gap=gap, margins=(8, 10, 8, 8))
        self.setLayout(self._box)
        self.flatten(False)

    def flatten(self, flat: bool) -> None:
        """A lane that has the whole width needs only one line."""
        direction = QBoxLayout.Direction
        self._box.setDirection(direction.LeftToRight if flat else direction.TopToBottom)
        self.setFixedHeight((2 if flat else 8) * self.fontMetrics().height() + 22)

    def stripe(self) -> QColor:
        return QColor(theme.colours().text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().chrome))
            painter.fillRect(0, 0, self.width(), 3, self.stripe())
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.colours().line))


class MixBar(QWidget):
    """Each view's share as a length, hatched where it is negative."""

    def __init__(self, mix: Mix, search: Search, monitor: ContentsMonitor) -> None:
        super().__init__()
        self._mix, self._search, self._monitor = mix, search, monitor
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(8)
        follow(self, self.update, mix.changed, search.answered)

    def paintEvent(self, event: QPaintEvent) -> None:
        ranking, views = self._search.ranking, self._monitor.contents.labels
        left = 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for view, share in self._mix.shares(ranking.views if ranking else views).items():
                length, accent = abs(share) * (self.width() + 2), theme.accent(view, views)
                pattern = Qt.BrushStyle.SolidPattern if share > 0 else Qt.BrushStyle.BDiagPattern
                painter.setPen(accent)
                painter.setBrush(QBrush(accent, pattern))
                if length > 3:
                    painter.drawRoundedRect(QRectF(left + 0.5, 0.5, length - 3, 7), 2, 2)
                left += length


class Presets(QComboBox):
    def __init__(self, mix: Mix, monitor: ContentsMonitor) -> None:
        super().__init__(placeholderText="Your own mix")
        self.setAccessibleName("Preset")
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores style sheets.
        self._mix, self._monitor = mix, monitor
        self._names: list[str] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.activated.connect(self._choose)
        follow(self, self._show, mix.changed, monitor.changed)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            arrow = QRectF(self.width() - 21, self.height() / 2 - 8, 16, 16)
            theme.glyph("down", theme.colours().dim).render(painter, arrow)

    def _choose(self, place: int) -> None:
        self._mix.choose(self._monitor.contents.presets[self._names[place]])

    def _show(self) -> None:
        presets = self._monitor.contents.presets
        names, preset = list(presets), self._mix.preset(presets)
        with QSignalBlocker(self):
            if names != self._names:
                self._names = names
                self.clear()
                self.addItems([plain(name) for name in names])
                self.view().setMinimumWidth(self.view().sizeHintForColumn(0))
            self.setCurrentIndex(names.index(preset) if preset else -1)


class FusedHeader(LaneHeader):
    """The presets, and the mix at a glance."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._picks = session.picks
        self.presets = Presets(session.mix, session.monitor)
        more = IconButton("more", "Save, suggest or tune weights")
        more.setMenu(menus.by_name["Weights"])
        self.widen = IconButton.for_action("widen", menus.actions["Fused lane only"])
        self.learn = IconButton("target", "Learn from my picks", session.picks.toggle_learning)
        self.learn.setCheckable(True)
        self.learn.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        parts = (
            label("Fused", "heading"),
            MixBar(session.mix, session.search, session.monitor),
            row(self.presets, more, gap=2),
        )
        self.arrange(*parts, row(self.learn, self.widen, gap=2), gap=9)
        preferences = session.preferences
        follow(self, lambda: self.flatten(preferences.fused_only), preferences.changed)
        follow(self, self._show_picks, session.picks.changed)

    def _show_picks(self) -> None:
        right, wrong = len(self._picks.hits(True)), len(self._picks.hits(False))
        self.learn.setChecked(self._picks.learning)
        if right or wrong:
            self.learn.show_text(f"{right} right, {wrong} wrong")
        else:
            self.learn.show_text(
                "Mark results right or wrong" if self._picks.learning else "Learn from my picks"
            )


class ViewHeader(LaneHeader):
    """A view's name, its slider, and the query as it sees it."""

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
