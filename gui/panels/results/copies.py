"""Groups of copies, each in its own frame, and the buttons that deal with them."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QAction, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from whyalike.engine import Copy, Item

from ...state import wording
from ...state.copies import CopyReview
from ...state.session import Session
from ...state.tiles import Tile, group_tiles
from ..bridge import follow
from ..thumbnails import Thumbnails
from ..tile_grid import TileGrid
from ..tile_painter import CAPTION_LINES, TilePainter, small
from ..widgets import STRETCH, IconButton, Line, Menus, button, column, label, row

_ADVICE = "Spare files can go with nothing lost. An edit is never spare: that is for you to decide."
_CHOICES = ("Keep this file", "Prefer this file’s folder", "Not copies")


class CopiesGrid(TileGrid):
    has_captions = True
    magnification = 1.9
    padding = 8

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails, "Groups of copies")
        self.footer = CAPTION_LINES * QFontMetrics(small(self.font())).height() + 6
        self._groups: Sequence[Sequence[Item]] = ()
        self._columns = 0
        follow(self, self._regroup, session.copies.changed, session.preferences.changed)

    def compared_with(self, tile: Tile) -> Item | None:
        kept = tile.item.kept if isinstance(tile.item, Copy) else None
        return kept or tile.best_copy

    def select_spares(self) -> None:
        items = (
            (place, tile.item) for place in range(len(self.tiles)) if (tile := self.tiles[place])
        )
        self.selection.select_places(
            p for p, item in items if isinstance(item, Copy) and item.spare
        )
        self.setFocus()
        self.selected()

    def paint_ground(self, paint: TilePainter, places: range) -> None:
        for group in {tile.group for place in places if (tile := self.tiles[place])}:
            last_column = min(group.stop, group.start + self.tile_layout.columns) - 1
            frame = QRect()
            for place in (group.start, last_column, group.stop - 1):
                frame |= self.square(place)
            room = self.padding
            paint.frame(frame.adjusted(-room, -room, room, self.footer + room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._regroup()

    def _regroup(self) -> None:
        groups, columns = self.session.copies.groups, self.tile_layout.columns
        if groups is not self._groups or columns != self._columns:
            self._groups, self._columns = groups, columns
            self.show_tiles(group_tiles(groups, columns))
            self.selection_changed.emit()


class CopiesPanel(QWidget):
    def __init__(self, review: CopyReview, grid: CopiesGrid, menus: Menus) -> None:
        super().__init__()
        self._review = review
        actions = menus.actions
        self.grid = grid
        self.grid.addActions([actions[text] for text in _CHOICES])
        self.summary = Line(role="heading")
        self.limits = label(role="dim", wrap=True)
        self.trash = _button(actions["Move spare copies to the trash…"], "primary")
        self.undo = _button(actions["Undo the move to the trash"], text="Undo")
        top = row(
            column(self.summary, Line(_ADVICE, "dim"), gap=2),
            self.undo,
            self.trash,
            IconButton("close", "Close the copies", review.close),
        )
        top.setStretch(0, 1)
        choices = row(
            *(_button(actions[text]) for text in _CHOICES),
            STRETCH,
            button("Select the spare copies", self.grid.select_spares),
        )
        heading = column(top, self.limits, choices, margins=(10, 10, 10, 4))
        self.setLayout(column(heading, self.grid, gap=0))
        follow(self, self._show, review.changed)

    def _show(self) -> None:
        review = self._review
        spare = [copy.size for copy in review.groups.spares]
        self.summary.setText(
            f"{wording.counted(len(review.groups), 'group')} of copies · "
            f"{wording.counted(len(spare), 'spare file')} · {wording.file_size(sum(spare))}"
        )
        self.limits.setText(" ".join(review.groups.limits))
        self.limits.setVisible(bool(review.groups.limits))
        self.undo.setVisible(bool(review.trashed))


def _button(action: QAction, role: str = "", text: str = "") -> QPushButton:
    made = button(text or action.text(), action.trigger, role)
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made
