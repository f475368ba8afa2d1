"""Tiles that answer the mouse and the keyboard."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QDrag,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from whyalike.engine import Item

from ..state import queries, wording
from ..state.session import Session
from ..state.tiles import Tile
from . import mime
from .thumbnails import Thumbnails
from .tile_canvas import TileCanvas
from .tile_painter import Spot, spots
from .widgets import tooltip

_CONTROL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
_WHEEL_NOTCH = 120


class TileGrid(TileCanvas):
    selection_changed = Signal()

    selects_many = True
    searches_on_click = False
    explaining_view = ""  # The lane whose evidence a comparison begins with, if any.

    def __init__(self, session: Session, thumbnails: Thumbnails, name: str) -> None:
        super().__init__(session, thumbnails, name)
        self._pressed_at: QPoint | None = None
        self._wheel = 0
        self.viewport().setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def toggle_stack(self, tile: Tile) -> None:
        """Only lanes have stacks."""

    def compared_with(self, tile: Tile) -> Item | None:
        """What the preview shows beside `tile` in place of the query."""
        return None

    def move_to(self, place: int, extend: bool = False) -> None:
        place = max(0, min(place, len(self.tiles) - 1))
        (self.selection.extend_to if extend and self.selects_many else self.selection.select)(place)
        self.scroll_to(place)
        self.selected()

    def step(self, places: int) -> None:
        """Move along the tiles, over any gaps between groups."""
        start = self.selection.place or 0
        stop = len(self.tiles) if places > 0 else -1
        nearby = range(start + places, stop, places)[: self.tile_layout.columns + 1]
        self.move_to(next((place for place in nearby if self.tiles[place]), start + places))

    def select_all(self) -> None:
        self.selection.select_places(range(len(self.tiles)))
        self.selected()

    def selected(self) -> None:
        if tile := self.selection.current:
            self.session.hover(tile.item.path)
            description = ". ".join(wording.describe(tile.item, self.session.contents.labels))
            self.setAccessibleDescription(description)
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, description))
        self.viewport().update()
        self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        layout, count, place = self.tile_layout, len(self.tiles), self.selection.place
        page = max(self.viewport().height() // layout.line_height, 1)

        def by_lines(lines: int) -> int:
            return layout.below(place or 0, lines) - (place or 0)

        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: by_lines(-1),
            Qt.Key.Key_Down: by_lines(1),
            Qt.Key.Key_PageUp: by_lines(-page),
            Qt.Key.Key_PageDown: by_lines(page),
            Qt.Key.Key_Home: -count,
            Qt.Key.Key_End: count,
        }
        step = steps.get(event.key())
        sideways = event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)
        if step is None or not count:
            event.ignore()
        elif place is None:
            self.move_to(0)
        elif sideways and not event.modifiers() & _SHIFT:
            self.step(step)
        else:
            self.move_to(place + step, extend=bool(event.modifiers() & _SHIFT))

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_keyboard = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
            Qt.FocusReason.ShortcutFocusReason,
        )
        if by_keyboard and self.selection.place is None and len(self.tiles):
            top = self.verticalScrollBar().value()
            self.move_to(self.tile_layout.places_between(top, top, len(self.tiles)).start)
        self.viewport().update()
        self.selection_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, spot = self._target(event.position().toPoint())
        tile, is_left = self.selection.tile(place), event.button() == Qt.MouseButton.LeftButton
        if not (is_left or event.button() == Qt.MouseButton.RightButton):
            event.ignore()
        elif place is None or tile is None:
            self.selection.clear()
        elif is_left and spot:
            self._press(spot, tile)
            return
        elif is_left and self.selects_many and event.modifiers() & _CONTROL:
            self.selection.toggle(place)
        elif is_left and self.selects_many and event.modifiers() & _SHIFT:
            self.selection.extend_to(place)
        else:
            if self.selection.holds(tile):  # The others stay, to be dragged along.
                self.selection.place = place
            else:
                self.selection.select(place)
            self._pressed_at = event.position().toPoint() if is_left else None
        self.selected()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click, self._pressed_at = self._pressed_at is not None, None
        if was_click and (tile := self.selection.current):
            self.move_to(self.selection.place or 0)
            if self.searches_on_click:
                self.session.ask_like(queries.query_example(tile.item))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place, spot = self._target(event.position().toPoint())
        tile = self.selection.tile(place)
        # If the first click changed the page, the second lands on a picture that is not selected,
        # and must not search by it.
        if tile and not spot and not self.searches_on_click and self.selection.holds(tile):
            self.session.ask_like(queries.query_example(tile.item))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed_at is None:
            self._point(point)
        elif (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at = None
            self._drag()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & _CONTROL:
            self._wheel += event.angleDelta().y()
            if notches := int(self._wheel / _WHEEL_NOTCH):
                self._wheel = 0
                self.session.preferences.zoom(notches)
        else:
            super().wheelEvent(event)
        self._point(event.position().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.selection.items:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions([one for one in self.actions() if one.isEnabled()])
            point = event.globalPos()
            if event.reason() == QContextMenuEvent.Reason.Keyboard:
                point = self.mapToGlobal(self.square(self.selection.place or 0).center())
            menu.popup(point)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(QPoint(-1, -1))
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tooltip_at(event.pos()), self.viewport())
            return True
        return super().viewportEvent(event)

    def tooltip_at(self, point: QPoint) -> str:
        place, spot = self._target(point)
        if not (tile := self.selection.tile(place)):
            return ""
        if spot in (Spot.MORE, Spot.LESS) and self.session.picks.judges(tile.item):
            return tooltip("Mark as right" if spot is Spot.MORE else "Mark as wrong")
        lines = [spot.value] if spot else wording.describe(tile.item, self.session.contents.labels)
        return tooltip(*lines)

    def _target(self, point: QPoint) -> tuple[int | None, Spot | None]:
        place = self.place_at(point)
        tile = self.selection.tile(place)
        if place is None or tile is None:
            return None, None
        under = spots(tile, self.square(place)).items()
        return place, next((spot for spot, rect in under if rect.contains(point)), None)

    def _point(self, point: QPoint) -> None:
        pointed = self._target(point)
        if pointed != self.pointed:
            self.pointed = pointed
            self.viewport().update()
        tile = self.selection.tile(pointed[0])
        self.session.hover(tile.item.path if tile else None)

    def _press(self, spot: Spot, tile: Tile) -> None:
        if spot is Spot.STACK:
            self.toggle_stack(tile)
        elif self.session.picks.judges(tile.item):
            self.session.picks.mark([tile.item], right=spot is Spot.MORE)
        else:
            self.session.add_examples([queries.example_of(tile.item)], like=spot is Spot.MORE)

    def _drag(self) -> None:
        drag = QDrag(self)
        drag.setMimeData(mime.of_files([item.path for item in self.selection.items]))
        drag.setPixmap(self.viewport().grab(self.square(self.selection.place or 0)))
        drag.exec(Qt.DropAction.CopyAction)  # Never a move: the user's files stay where they are.
