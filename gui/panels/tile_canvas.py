"""Lays out, scrolls and paints tiles.

Qt's item views call into Python several times for each cell, and every call waits its turn for
the interpreter behind the indexing thread. Here a repaint is one call, whatever the count.
"""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from whyalike.engine import Hit

from ..state.session import Session
from ..state.tiles import GAP, Layout, Selection, Tiles
from . import theme
from .bridge import follow
from .thumbnails import Cut, Thumbnails
from .tile_painter import Spot, TilePainter


class TileCanvas(QAbstractScrollArea):
    looked_at = Signal(object)  # The range of places in view.

    footer = 0
    padding = 0  # Around each picture, inside its place.
    magnification = 1.0
    has_captions = False
    on_chrome = False

    def __init__(self, session: Session, thumbnails: Thumbnails, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.session = session
        self.selection = Selection()
        self.tile_layout = Layout.fit(0, 1, 0)
        self.pointed: tuple[int | None, Spot | None] = None, None
        self.headings: Mapping[int, str] = {}  # By the first place under each.
        self._thumbnails = thumbnails
        self._painted: dict[int, QImage] = {}
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        follow(self, self.viewport().update, session.hover_changed, session.picks.changed)
        follow(self, self._lay_out, session.preferences.changed)

    @property
    def tiles(self) -> Tiles:
        return self.selection.tiles

    def accent(self) -> QColor:
        return QColor(theme.colours().text)

    def show_tiles(self, tiles: Tiles, reordered: bool = True) -> None:
        self.selection.show(tiles, reordered)
        self._lay_out()

    def start_over(self) -> None:
        self.selection.clear()
        self.verticalScrollBar().setValue(0)

    def square(self, place: int) -> QRect:
        x, y = self.tile_layout.corner(place)
        side = self.tile_layout.side
        square = QRect(x, y - self.verticalScrollBar().value(), side, side)
        return square.adjusted(self.padding, self.padding, -self.padding, -self.padding)

    def place_at(self, point: QPoint) -> int | None:
        place = self.tile_layout.place_at(point.x(), point.y() + self.verticalScrollBar().value())
        return place if self.selection.tile(place) else None

    def scroll_to(self, place: int) -> None:
        layout = self.tile_layout
        bottom = layout.corner(place)[1] + layout.line_height
        top = self._top_of_line(place)
        bar = self.verticalScrollBar()
        bar.setValue(min(top, max(bar.value(), bottom - self.viewport().height())))

    def _top_of_line(self, place: int) -> int:
        """With the heading, if one stands right above it."""
        layout = self.tile_layout
        y = layout.corner(place)[1]
        return y - GAP - layout.heading * (layout.line_at(y).start in self.headings)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def hideEvent(self, event: QHideEvent) -> None:
        self._thumbnails.forget(self.viewport())
        self._painted = {}

    def paintEvent(self, event: QPaintEvent) -> None:
        top, height = self.verticalScrollBar().value(), self.viewport().height()
        in_view = self.tile_layout.places_between(top, top + height, len(self.tiles))
        density = self.devicePixelRatioF()
        first = self.selection.tile(0)
        has_boxes = first and isinstance(first.item, Hit) and first.item.box
        whole = bool(has_boxes or self.has_captions or self.session.preferences.whole_pictures)
        cut = Cut(round(self.square(0).width() * density), density, whole)
        with QPainter(self.viewport()) as painter:
            colours = theme.colours()
            ground = colours.chrome if self.on_chrome else colours.canvas
            painter.fillRect(event.rect(), QColor(ground))
            paint = TilePainter(painter)
            self.paint_ground(paint, in_view)
            self._paint_tiles(paint, in_view, cut)
        ahead = range(in_view.stop, in_view.stop + len(in_view))
        self._thumbnails.want(self.viewport(), cut, self._rows(in_view), self._rows(ahead))
        self.looked_at.emit(in_view)

    def paint_ground(self, paint: TilePainter, places: range) -> None:
        """What lies behind the tiles at these places."""

    def _paint_tiles(self, paint: TilePainter, places: range, cut: Cut) -> None:
        picks, views = self.session.picks, self.session.contents.labels
        accents = {view: theme.accent(view, views) for view in views}
        painted = {}
        for place in self.headings.keys() & {*places, places.stop}:
            bottom, height = self.square(place).top(), self.tile_layout.heading
            room = QRect(GAP, bottom - height, self.viewport().width() - GAP, height)
            paint.heading(room, self.headings[place])
        for place in places:
            if not (tile := self.tiles[place]):
                continue
            item, square = tile.item, self.square(place)
            # During a resize the last size stands in, so that nothing flickers.
            image = self._thumbnails.get(item.row, cut) or self._painted.get(item.row)
            if image is not None:
                painted[item.row] = image
            if self.selection.holds(tile):
                paint.backing(square, self.footer, self.window().focusWidget() is self)
            paint.picture(square, image)
            if isinstance(item, Hit) and item.box:
                paint.box(square, item, item.box)
            paint.badges(square, tile, picks.verdict(item.path))
            if self.has_captions:
                paint.caption(square, item)
            elif isinstance(item, Hit):
                paint.bars(square, item, accents)
            if tile.shows(self.session.hovered):
                paint.ring(square, self.accent(), 3)
            elif place == self.selection.place and self.hasFocus():
                paint.ring(square, self.accent(), 1)
            if place == self.pointed[0]:
                paint.buttons(square, tile, self.pointed[1], picks.judges(item))
        self._painted = painted

    def _rows(self, places: range) -> list[int]:
        return [tile.item.row for place in places if (tile := self.selection.tile(place))]

    def _lay_out(self) -> None:
        bar, before, height = self.verticalScrollBar(), self.tile_layout, self.viewport().height()
        first = before.line_at(bar.value() + GAP).start
        side = round(self.session.preferences.tile_side * self.magnification)
        # The scroll bar lies in the right margin.
        layout = Layout.fit(self.width(), side, self.footer)
        heading = self.fontMetrics().height() + GAP
        self.tile_layout = layout = replace(layout, sections=tuple(self.headings), heading=heading)
        bar.setRange(0, max(layout.height(len(self.tiles)) - height, 0))
        bar.setEnabled(bar.maximum() > 0)
        bar.setPageStep(height)
        bar.setSingleStep(layout.line_height // 3)
        if layout != before:
            bar.setValue(self._top_of_line(first))
        self.viewport().update()
