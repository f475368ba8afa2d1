"""The lanes, side by side."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from ...state.lanes import FUSED, Lanes, headings
from ...state.session import Session
from ...state.tiles import Tile
from .. import theme
from ..bridge import follow, listen
from ..thumbnails import Thumbnails
from ..tile_grid import TileGrid
from ..tile_painter import BARS_HEIGHT
from ..widgets import Menus, column, label, row, rule
from .headers import FusedHeader, ViewHeader

_NARROWEST = 124
_FUSED_SCALE = 1.45
_PRESENCE = {  # Whether the pointer is over a lane after such an event.
    QEvent.Type.Enter: True,
    QEvent.Type.MouseMove: True,
    QEvent.Type.Leave: False,
    QEvent.Type.Hide: False,
}


class LaneGrid(TileGrid):
    footer = BARS_HEIGHT

    def __init__(self, session: Session, thumbnails: Thumbnails, name: str) -> None:
        title = "Fused" if name == FUSED else session.contents.labels[name]
        self.name, self.explaining_view = name, name or "rgb"
        super().__init__(session, thumbnails, f"{title} results")
        self.magnification = 1.3 if name == FUSED else 1
        self.looked_at.connect(self._look_ahead)

    def accent(self) -> QColor:
        return theme.accent(self.name, self.session.contents.labels)

    def toggle_stack(self, tile: Tile) -> None:
        self.session.lanes.toggle_stack(self.name, tile)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in _PRESENCE and self.name == FUSED:
            self.session.lanes.confirmation.point_at_lane(_PRESENCE[event.type()])
        return super().viewportEvent(event)

    def _look_ahead(self, in_view: range) -> None:
        if in_view.stop + self.tile_layout.columns >= len(self.tiles):
            self.session.lanes.extend(self.name)


class LanePanel(QWidget):
    def __init__(self, lanes: Lanes, header: QWidget, grid: LaneGrid) -> None:
        super().__init__()
        self.header, self.grid = header, grid
        self.note = label(role="note", wrap=True)
        self.setLayout(row(column(header, self.note, grid, gap=0), rule(vertical=True), gap=0))
        self._lanes = lanes
        listen(self, lanes.changed, self._show)
        listen(self, lanes.restarted, self._start_over)
        self._show(grid.name)

    def _start_over(self, name: str) -> None:
        if name == self.grid.name:
            self.grid.start_over()

    def _show(self, name: str) -> None:
        if name == self.grid.name:
            lanes = self._lanes
            tiles = lanes.tiles(name)
            self.grid.headings = headings(tiles)
            self.grid.show_tiles(tiles)
            self.note.setText(lanes.lane(name).note)
            self.note.setVisible(bool(lanes.lane(name).note))


class LanesPanel(QScrollArea):
    """Scrolls sideways only when there are more lanes than fit."""

    grid_added = Signal(TileGrid)

    def __init__(self, session: Session, thumbnails: Thumbnails, menus: Menus) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._session, self._thumbnails = session, thumbnails
        self._row = row(gap=0)
        self.lanes: dict[str, LanePanel] = {}
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        inside = QWidget()
        inside.setLayout(self._row)
        self.setWidget(inside)
        self._add(FUSED, FusedHeader(session, menus))
        follow(self, self._match_views, session.monitor.changed, session.preferences.changed)
        listen(self, session.search.answered, self._match_views)
        listen(self, session.mix.changed, self._match_views)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()
        super().resizeEvent(event)

    def _add(self, name: str, header: QWidget) -> None:
        grid = LaneGrid(self._session, self._thumbnails, name)
        self.lanes[name] = LanePanel(self._session.lanes, header, grid)
        self._row.addWidget(self.lanes[name])
        self.grid_added.emit(grid)

    def _match_views(self) -> None:
        views = self._session.contents.labels
        for name in [name for name in self.lanes if name not in (FUSED, *views)]:
            self.lanes[name].hide()
            self.lanes.pop(name).deleteLater()
        for view in views:
            if view not in self.lanes:
                self._add(view, ViewHeader(self._session, view))
            lane = self.lanes[view]
            is_held = isinstance(lane.header, ViewHeader) and lane.header.slider.isSliderDown()
            lane.setVisible(is_held or self._session.lanes.shows(view))
        self._share_width()

    def _share_width(self) -> None:
        """The views' lanes are equal to the pixel, so that their lines of tiles stay level.

        Those that the query asks nothing of keep only room to take a drop.
        """
        ranking = self._session.search.ranking
        shown = [name for name, lane in self.lanes.items() if name != FUSED and not lane.isHidden()]
        idle = [name for name in shown if ranking and name not in ranking.views]
        room = self.width() - len(idle) * _NARROWEST
        width = max(int(room / (len(shown) - len(idle) + _FUSED_SCALE)), _NARROWEST)
        for name in shown:
            self.lanes[name].setFixedWidth(_NARROWEST if name in idle else width)
        self.lanes[FUSED].setMinimumWidth(int(_NARROWEST * _FUSED_SCALE))
