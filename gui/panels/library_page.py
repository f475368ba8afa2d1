"""All that the window shows of one open library."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from ..state.lanes import FUSED
from ..state.session import Session
from .bridge import follow, listen
from .overview.collection import CollectionGrid
from .query.query_panel import QueryPanel
from .query.toolbar import Toolbar
from .results.copies import CopiesGrid, CopiesPanel
from .results.lanes import LanesPanel
from .status import OfferBanner, TaskBanner
from .thumbnails import Thumbnails
from .tile_grid import TileGrid
from .widgets import STRETCH, Line, Menus, column, frame, label, rule

_WAYS_TO_ASK = (
    "Click any picture to see what is like it: in content, in colour, in tone and in pattern, "
    "side by side.\n\n"
    "Then move the sliders to mix those ways, and press Space on a result to see why it is alike."
)


class LibraryPage(QWidget):
    selection_changed = Signal()

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self.session = session
        self._picture_actions = menus.picture_actions
        self.thumbnails = Thumbnails(session.library, session.background)
        self.toolbar = Toolbar(session.search, session.monitor, menus)
        self.query = QueryPanel(session.search, session.previews, session.monitor)
        self.collection = CollectionGrid(session, self.thumbnails)
        self.lanes = LanesPanel(session, self.thumbnails, menus)
        self.copies = CopiesPanel(session.copies, CopiesGrid(session, self.thumbnails), menus)
        self._last_grid: TileGrid = self.collection
        self._tasks = column(gap=0)
        self.offer = OfferBanner(session.deep_pass)
        self._collection_title = Line(role="heading")
        self._collection_box = QWidget()
        heading = column(self._collection_title, margins=(10, 10, 10, 0))
        self._collection_box.setLayout(column(heading, self.collection, gap=0))
        self._advice = QWidget()
        advice = label(_WAYS_TO_ASK, "dim", wrap=True)
        self._advice.setLayout(column(advice, STRETCH, margins=(10, 10, 10, 10)))
        self._lower_sidebar, self._centre = QStackedWidget(), QStackedWidget()
        self._lower_sidebar.addWidget(self._advice)
        self._centre.addWidget(self.lanes)
        self._centre.addWidget(self.copies)
        self.setLayout(column(self.toolbar, rule(), self._tasks, self._split(), self.offer, gap=0))

        for grid in self.findChildren(TileGrid):
            self._adopt(grid)
        self._adopt(self.collection)
        self.lanes.grid_added.connect(self._adopt)
        listen(self, session.tasks.started, lambda task: self._tasks.addWidget(TaskBanner(task)))
        follow(self, self._arrange, session.search.answered, session.copies.changed)
        follow(self, self._count, session.collection.changed)

    @property
    def grid(self) -> TileGrid:
        """The grid that commands act on: the one used last, while it is on show."""
        return self._last_grid if self._last_grid in self.grids() else self._main_grid()

    def grids(self) -> list[TileGrid]:
        """Those on show, from left to right."""
        lanes = (lane.grid for lane in self.lanes.lanes.values())
        every = (self.collection, *lanes, self.copies.grid)
        return [grid for grid in every if grid.isVisibleTo(self)]

    def step_sideways(self, steps: int) -> None:
        grids = [grid for grid in self.grids() if len(grid.tiles) or grid is self.grid]
        grid = grids[(grids.index(self.grid) + steps) % len(grids)]
        grid.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _main_grid(self) -> TileGrid:
        if self.session.copies.on_show:
            return self.copies.grid
        return self.lanes.lanes[FUSED].grid if self.session.search.ranking else self.collection

    def _split(self) -> QSplitter:
        preferences = self.session.preferences
        parts = column(self.query, rule(), self._lower_sidebar, gap=0)
        parts.setStretch(2, 1)
        sidebar = frame("chrome", parts)
        sidebar.setMinimumWidth(216)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        splitter.addWidget(sidebar)
        splitter.addWidget(self._centre)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([preferences.sidebar_width, 1])
        splitter.splitterMoved.connect(lambda width: preferences.change(sidebar_width=width))
        splitter.setSizePolicy(self.lanes.sizePolicy())
        return splitter

    def _adopt(self, grid: TileGrid) -> None:
        def notice_selection() -> None:
            if self.focusWidget() is grid:
                self._last_grid = grid
            self.selection_changed.emit()

        grid.addActions(self._picture_actions)
        grid.selection_changed.connect(notice_selection)

    def _arrange(self) -> None:
        """With no query the collection fills the window; otherwise it moves to the sidebar."""
        session, box = self.session, self._collection_box
        had_focus = isinstance(self.focusWidget(), TileGrid)
        browsing = session.search.ranking is None and not session.copies.on_show
        home = self._centre if browsing else self._lower_sidebar
        if box.parent() is not home:
            self.collection.dock(in_sidebar=not browsing)
            home.addWidget(box)
        home.setCurrentWidget(box)
        if not browsing:
            shown = self.copies if session.copies.on_show else self.lanes
            is_new = self._centre.currentWidget() is not shown
            self._centre.setCurrentWidget(shown)
            had_focus &= is_new
        if had_focus:
            self._main_grid().setFocus()

    def _count(self) -> None:
        count = len(self.session.collection)
        title = f"Collection · {count:,} match" if self.session.search.is_filtered else "Collection"
        self._collection_title.setText(title)
