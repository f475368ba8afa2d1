"""The pictures that the results should be more like and less like. A click takes one out."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QListView, QListWidget, QListWidgetItem

from whyalike.engine import Example, as_example

from ...state import queries
from ...state.previews import Previews
from ...state.search import Search
from ..bridge import follow
from ..picture import as_image, framed
from ..tile_painter import TilePainter
from ..widgets import tooltip

_SIDE = 48
_CELL = _SIDE + 6
_MOST_LINES = 2


class Chips(QListWidget):
    def __init__(self, search: Search, previews: Previews) -> None:
        super().__init__()
        self.setAccessibleName("More like and less like")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._search, self._previews = search, previews
        self._examples: list[Example] = []
        self.setProperty("role", "chips")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self.setGridSize(QSize(_CELL, _CELL))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._remove)
        self.itemActivated.connect(self._remove)
        follow(self, self._show, search.answered, previews.changed)

    def _remove(self, chip: QListWidgetItem) -> None:
        search = self._search
        search.ask(queries.without(search.latest, self._examples[self.row(chip)]))

    def _show(self) -> None:
        query = self._search.query
        chips = [(as_example(one), True) for one in query.like[1:]]
        chips += [(as_example(one), False) for one in query.unlike]
        self._examples = [example for example, _ in chips]
        self.clear()
        for example, like in chips:
            name = f"{'More' if like else 'Less'} like {queries.example_name(example)}"
            chip = QListWidgetItem(self._picture(example, like), "", self)
            chip.setData(Qt.ItemDataRole.AccessibleTextRole, name)
            chip.setToolTip(tooltip(name, "Click to take it out"))
        self.setVisible(bool(chips))
        lines = -(-len(chips) // max(self.width() // _CELL, 1))
        self.setFixedHeight(min(lines, _MOST_LINES) * _CELL + 2)

    def _picture(self, example: Example, like: bool) -> QPixmap:
        density = self.devicePixelRatioF()
        size = self.iconSize() * density
        preview = self._previews.get(example)
        image = framed(as_image(preview.pixels), size, density, whole=False) if preview else None
        pixmap = QPixmap(size)
        pixmap.setDevicePixelRatio(density)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            paint = TilePainter(painter)
            paint.picture(QRect(0, 0, _SIDE, _SIDE), image)
            paint.badge(2, 2, "plus" if like else "minus", "")
        return pixmap
