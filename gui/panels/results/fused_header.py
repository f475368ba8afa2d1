"""The top of the fused lane: the presets, and the mix at a glance."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QBrush, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStyledItemDelegate, QWidget

from whyalike.engine import plain

from ...state.contents import ContentsMonitor
from ...state.mix import Mix
from ...state.search import Search
from ...state.session import Session
from .. import theme
from ..bridge import follow
from ..widgets import IconButton, Menus, label, row
from .lane_header import LaneHeader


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
