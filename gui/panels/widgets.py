"""Small parts for every panel. File names and labels go through these, and so stay plain text."""

import html
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from whyalike.engine import plain

from . import theme

STRETCH = None
Part = QWidget | QLayout | None
Margins = tuple[int, int, int, int]


def tooltip(*lines: str) -> str:
    """Qt guesses whether a tooltip is HTML, so ours always are, escaped."""
    body = "<br>".join(html.escape(plain(line)) for line in lines)
    return f"<p style='white-space:pre'>{body}</p>"


def menu_text(text: str) -> str:
    return plain(text).replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def frame(role: str, layout: QLayout) -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def rule(vertical: bool = False) -> QFrame:
    made = QFrame()
    made.setProperty("role", "rule")
    (made.setFixedWidth if vertical else made.setFixedHeight)(1)
    return made


def button(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: run())
    return made


def row(*parts: Part, gap: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, gap, margins)


def column(*parts: Part, gap: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, gap, margins)


def _box(
    direction: QBoxLayout.Direction, parts: Iterable[Part], gap: int, margins: Margins
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(gap)
    box.setContentsMargins(*margins)
    for part in parts:
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Menus:
    """The window's actions and menus by their texts, for panels that offer them as buttons."""

    def __init__(self) -> None:
        self.actions: dict[str, QAction] = {}
        self.by_name: dict[str, QMenu] = {}

    @property
    def picture_actions(self) -> list[QAction]:
        return self.by_name["Picture"].actions()


class Table(QTreeWidget):
    def __init__(self, name: str, header: Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setHeaderLabels([plain(text) for text in header])
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def fill(self, rows: Iterable[Sequence[str]]) -> None:
        self.clear()
        self.addTopLevelItems([QTreeWidgetItem([plain(cell) for cell in one]) for one in rows])
        for place in range(self.columnCount() - 1):
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, min(self.columnWidth(place) + 12, 460))


class Gauge(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False, maximum=1000)
        self.setAccessibleName("Progress")
        self.setFixedWidth(110)

    def show_fraction(self, fraction: float | None) -> None:
        self.setVisible(fraction is not None)
        self.setValue(round(1000 * (fraction or 0)))


class Line(QLabel):
    """One line that is cut short where it does not fit. A new text moves no other widget."""

    def __init__(self, text: str = "", role: str = "", shorter: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self._shorter = shorter
        self.setProperty("role", role)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        policy.setHorizontalStretch(1)
        self.setSizePolicy(policy)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self._fitted(self.text())
        if self._shorter and text != self.text():
            text = self._fitted(self._shorter)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)

    def _fitted(self, text: str) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width())


class IconButton(QToolButton):
    """Its icon follows the theme. `name` is for the tooltip and for screen readers."""

    def __init__(self, icon: str, name: str, run: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setIconSize(QSize(18, 18))
        self._icon = icon
        self.setIcon(theme.icon(icon))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        if run:
            self.clicked.connect(lambda: run())

    @classmethod
    def for_action(cls, icon: str, action: QAction) -> IconButton:
        made = cls(icon, action.iconText(), action.trigger)
        keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
        made.setToolTip(tooltip(f"{action.iconText()}  {keys}".strip()))
        made.setEnabled(action.isEnabled())
        made.setCheckable(action.isCheckable())
        made.setChecked(action.isChecked())
        action.toggled.connect(made.setChecked)
        action.enabledChanged.connect(made.setEnabled)
        return made

    def show_text(self, text: str) -> IconButton:
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setText(menu_text(text))
        return self

    def show_active(self, active: bool) -> None:
        if active != bool(self.property("active")):
            self.setProperty("active", active)
            self.style().polish(self)
            self.update()

    def show_icon(self, icon: str) -> None:
        self._icon = icon
        self.setIcon(theme.icon(icon))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.setIcon(theme.icon(self._icon))
        super().changeEvent(event)
