"""Groups of copies. It marks the best of each, and deletes nothing."""

from collections.abc import Sequence

from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QWidget

from whyalike.engine import Item

from ..bridge import follow
from ..state import wording
from ..state.session import Session
from ..state.tiles import Tile, group_tiles
from .thumbnails import Thumbnails
from .tile_grid import TileGrid
from .tile_painter import CAPTION_LINES, small
from .widgets import IconButton, Line, button, column, row


class CopiesGrid(TileGrid):
    has_captions = True
    magnification = 1.6

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails, "Groups of copies")
        self.footer = CAPTION_LINES * QFontMetrics(small(self.font())).height() + 14
        self._groups: Sequence[Sequence[Item]] = ()
        self._columns = 0
        follow(self, self._regroup, session.copies.changed, session.preferences.changed)

    def compared_with(self, tile: Tile) -> Item | None:
        return tile.best_copy

    def select_spares(self) -> None:
        places = range(len(self.tiles))
        self.selection.select_places(
            place for place in places if (tile := self.tiles[place]) and not tile.is_best_copy
        )
        self.setFocus()
        self.selected()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._regroup()

    def _regroup(self) -> None:
        groups, columns = self.session.copies.groups, self.tile_layout.columns
        if groups is not self._groups or columns != self._columns:
            self._groups, self._columns = groups, columns
            self.show_tiles(group_tiles(groups, columns))


class CopiesPanel(QWidget):
    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._session = session
        self.grid = CopiesGrid(session, thumbnails)
        self.summary = Line(role="heading")
        advice = "whyalike deletes nothing: right-click a copy to show it in your file manager."
        top = row(
            column(self.summary, Line(advice, "dim"), gap=2),
            button("Select the spare copies", self.grid.select_spares),
            IconButton("close", "Close the copies", session.copies.close),
            margins=(10, 10, 10, 6),
        )
        top.setStretch(0, 1)
        self.setLayout(column(top, self.grid, gap=0))
        follow(self, self._show, session.copies.changed)

    def _show(self) -> None:
        groups = self._session.copies.groups
        spare = [item.size for group in groups for item in group[1:]]
        self.summary.setText(
            f"{wording.counted(len(groups), 'group')} of copies · "
            f"{wording.counted(len(spare), 'spare file')} · {wording.file_size(sum(spare))}"
        )
