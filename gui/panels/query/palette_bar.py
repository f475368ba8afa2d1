"""The colours to search by: those of the query picture, until the user edits them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QColorDialog, QMenu, QSizePolicy, QToolButton, QWidget

from whyalike.engine import MOST_COLOURS

from ...state import queries
from ...state.contents import ContentsMonitor
from ...state.previews import Previews
from ...state.search import Search
from ..bridge import follow
from ..widgets import IconButton, empty, label, row

_COMMON_COLOURS = {
    "Red": "#c42026",
    "Orange": "#ee7d22",
    "Yellow": "#f5d22d",
    "Green": "#35964a",
    "Teal": "#1b9a9c",
    "Blue": "#2a5fc0",
    "Purple": "#72409c",
    "Pink": "#ec7fae",
    "Brown": "#714a2c",
    "White": "#f8f8f8",
    "Grey": "#8a8a8a",
    "Black": "#161616",
}


class PaletteBar(QWidget):
    def __init__(self, search: Search, previews: Previews, monitor: ContentsMonitor) -> None:
        super().__init__()
        self._search, self._previews, self._monitor = search, previews, monitor
        self.colours: Sequence[str] = ()
        self.swatches: list[QToolButton] = []
        self._swatch_row = row(gap=2)
        self._hint = label("Search by colour", "dim")
        self.add = IconButton("plus", "Pick a colour to search by")
        self._choices = QMenu(self)
        self._list_choices()
        self.add.setMenu(self._choices)
        self.reset = IconButton("close", "Stop searching by colours", lambda: self._ask(()))
        bar = row(self._hint, self._swatch_row, self.add, self.reset, gap=2)
        bar.setStretch(0, 1)
        bar.setStretch(1, 1)
        self.setLayout(bar)
        emitters = search.answered, previews.changed, monitor.changed
        follow(self, self._show, *emitters)

    @property
    def has_room(self) -> bool:
        return len(self._search.query.palette) < MOST_COLOURS

    def offer_colours(self) -> None:
        self._choices.popup(self.add.mapToGlobal(self.add.rect().bottomLeft()))

    def _add_colour(self, colour: str) -> None:
        """The first colour that the user picks replaces those of the picture."""
        self._ask((*self._search.latest.palette, colour))

    def _list_choices(self) -> None:
        for name, colour in _COMMON_COLOURS.items():
            sample = QPixmap(32, 32)
            sample.fill(colour)
            self._choices.addAction(sample, name, partial(self._add_colour, colour))
        self._choices.addSeparator()
        self._choices.addAction("Another colour…", lambda: self._choose("white", self._add_colour))

    def _ask(self, palette: Sequence[str]) -> None:
        self._search.edit(palette=palette)

    def _choose(self, start: str, chosen: Callable[[str], None]) -> None:
        dialog = QColorDialog(QColor(start), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: chosen(colour.name()))
        dialog.open()

    def _swatch(self, place: int) -> QToolButton:
        colour, before, after = self.colours[place], self.colours[:place], self.colours[place + 1 :]
        swatch = QToolButton()
        swatch.setAccessibleName(f"Colour {colour}")
        swatch.setToolTip(colour)
        swatch.setStyleSheet(f"QToolButton {{ background: {colour}; }}")
        swatch.setProperty("role", "swatch")
        swatch.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        swatch.setFixedHeight(22)
        swatch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        swatch.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(swatch)
        change = partial(self._choose, colour, lambda new: self._ask((*before, new, *after)))
        menu.addAction("Change…", lambda: change())
        menu.addAction("Only this colour", lambda: self._ask((colour,)))
        menu.addAction("Remove", lambda: self._ask((*before, *after)))
        swatch.setMenu(menu)
        return swatch

    def _show(self) -> None:
        query = self._search.query
        preview = self._previews.get(queries.main_example(query))
        colours = tuple(query.palette or (preview.palette if preview else ()))
        if colours != self.colours:
            self.colours = colours
            empty(self._swatch_row)
            self.swatches = [self._swatch(place) for place in range(len(colours))]
            for swatch in self.swatches:
                self._swatch_row.addWidget(swatch, 1)
        self._hint.setVisible(not colours)
        self.add.setEnabled(self.has_room)
        self.reset.setVisible(bool(query.palette))
        self.setHidden(not self._monitor.contents.takes_palette)
