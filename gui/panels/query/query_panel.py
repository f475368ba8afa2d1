"""All that is being asked: the picture, its region or frame, the chips and the palette."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QFrame, QListView, QListWidget, QListWidgetItem, QWidget

from whyalike.engine import Example, Region, as_example

from ...state import queries
from ...state.contents import ContentsMonitor
from ...state.previews import Previews
from ...state.search import Search
from ..bridge import follow
from ..picture import as_image, framed
from ..tile_painter import TilePainter
from ..widgets import IconButton, Line, column, row, tooltip
from .palette_bar import PaletteBar
from .query_picture import FrameStepper, QueryPicture

_SIDE = 48
_CELL = _SIDE + 6
_MOST_LINES = 2
_PICTURE_HEIGHT = 172


class Chips(QListWidget):
    """The pictures that the results should be more like and less like. A click takes one out."""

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


class QueryPanel(QWidget):
    def __init__(self, search: Search, previews: Previews, monitor: ContentsMonitor) -> None:
        super().__init__()
        self._search, self._previews, self._monitor = search, previews, monitor
        self.picture = QueryPicture()
        self.picture.setFixedHeight(_PICTURE_HEIGHT)
        self.picture.region_chosen.connect(self._choose_region)
        self.name = Line(role="heading")
        self.advice = Line(role="dim")
        self.remove = IconButton("close", "Take this picture out of the query", self._remove_main)
        self.stepper = FrameStepper(search, previews)
        self.stepper.stepped.connect(lambda frame: self.picture.show_preview(frame, None))
        self.inside = QCheckBox("Find this inside pictures")
        self.inside.clicked.connect(lambda is_on: search.edit(inside=is_on))
        self.chips = Chips(search, previews)
        self.palette_bar = PaletteBar(search, previews, monitor)
        caption = row(column(self.name, self.advice, gap=1), self.remove, gap=2)
        caption.setStretch(0, 1)
        parts = self.picture, caption, self.inside, self.stepper, self.chips, self.palette_bar
        self.setLayout(column(*parts, margins=(10, 10, 10, 6)))
        follow(self, self._show_picture, search.answered, previews.changed)
        follow(self, self._show_caption, search.changed)

    def _choose_region(self, region: Region | None) -> None:
        self._search.edit_main(region=region, seconds=self.stepper.region_seconds())

    def _remove_main(self) -> None:
        search = self._search
        search.edit(like=search.latest.like[1:])

    def _show_picture(self) -> None:
        main = queries.main_example(self._search.query)
        self.picture.hint = "" if main else "Drop or paste\na picture here"
        preview = self._previews.get(main and queries.uncropped(main))
        self.picture.show_preview(preview, main.region if main else None)

    def _show_caption(self) -> None:
        search = self._search
        main = queries.main_example(search.query)
        self.name.setText(queries.query_name(search.latest))
        self.name.setToolTip(tooltip(main.path) if main and main.path else "")
        if search.pending is not None:
            advice = "Searching…"
        elif main is None:
            advice = ""
        else:
            advice = "Click for the whole picture" if main.region else "Drag to pick a region"
        self.advice.setText(advice)
        for part in (self.name, self.advice):
            part.setVisible(search.latest != queries.NOTHING)
        self.remove.setVisible(main is not None)
        self.inside.setVisible(queries.is_one_picture(search.latest))
        self.inside.setChecked(search.latest.inside)
