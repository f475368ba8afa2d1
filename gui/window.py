"""The main window: menus and status around the page of whichever library is open."""

import traceback

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication, QMouseEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget, QWidget

from whyalike.engine import Item, log_file, plain

from .actions.menus import MenuBar
from .actions.table import MENUS
from .panels import theme
from .panels.bridge import GuiThreadCaller, follow, listen
from .panels.dialogs import prompts
from .panels.library_page import LibraryPage
from .panels.mime import DropTarget
from .panels.overview.welcome import Welcome
from .panels.status import NoticeBanner, StatusBar
from .panels.widgets import Menus, column
from .state import queries
from .state.preferences import Preferences
from .state.session import Session
from .state.workspace import Workspace

_TICK_MS = 500
_FIRST_SIZE = QSize(1440, 900)
_FRAME_ROOM = QSize(20, 60)  # For the border and the title bar.


class Window(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(GuiThreadCaller(self).post, preferences)
        self._page: LibraryPage | None = None
        follow(self, self._apply_theme, preferences.changed)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.setWindowIcon(theme.icon("whyalike", (32, 64, 128)))

        self._menu_bar = MenuBar(self.menuBar(), self, MENUS)
        self.menus: Menus = self._menu_bar.menus
        self.banner = NoticeBanner(workspace.notices)
        self.welcome = Welcome(workspace, self.menus.actions)
        self.status = StatusBar(workspace, self.menus.actions)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        centre = QWidget()
        centre.setLayout(column(self._pages, self.banner, gap=0))
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.drops: DropTarget = DropTarget(self, workspace.notices, workspace.take)

        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        listen(self, workspace.notices.faulted, self._show_fault)
        follow(self, self._show_session, workspace.changed)
        listen(self, preferences.changed, self._menu_bar.refresh)
        if not self.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode())):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _FRAME_ROOM))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    @property
    def page(self) -> LibraryPage:
        """For commands that are enabled only while a library is open."""
        assert self._page
        return self._page

    @property
    def session(self) -> Session:
        return self.page.session

    @property
    def items(self) -> list[Item]:
        """The selected pictures."""
        return self.page.grid.selection.items

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.menus.actions["Back"].trigger()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.menus.actions["Forward"].trigger()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.workspace.preferences.geometry = self.saveGeometry().toBase64().toStdString()
        self.hide()  # Stopping the threads can take a moment, which the user need not watch.
        self.workspace.close()

    def _apply_theme(self) -> None:
        theme.apply(self.workspace.preferences.theme)

    def _tick(self) -> None:
        if self._page:
            self.session.tick()
        self.status.refresh()
        if self.welcome.isVisible():
            self.welcome.refresh()

    def _show_session(self) -> None:
        session = self.workspace.session
        if session and not (self._page and self._page.session is session):
            if self._page:
                self._pages.removeWidget(self._page)
                self._page.deleteLater()
            self._page = page = LibraryPage(session, self.menus)
            self._pages.addWidget(page)
            page.selection_changed.connect(self._menu_bar.refresh)
            search = session.search
            emitters = (
                search.answered,
                search.changed,
                session.picks.changed,
                session.indexing.changed,
                session.deep_pass.changed,
            )
            follow(page, self._show, *emitters, session.monitor.changed, session.copies.changed)
        self._show()

    def _show(self) -> None:
        page, names = self._page, []
        if page:
            names = [queries.query_name(page.session.search.query), page.session.library.name]
        title = " — ".join(plain(name) for name in (*names, "whyalike") if name)
        self.setWindowTitle(
            title.replace("[*]", "[*][*]")
        )  # Qt reads a single [*] as a placeholder.
        shown = page if page and not page.session.contents.is_empty else self.welcome
        if shown is not self._pages.currentWidget():
            self._pages.setCurrentWidget(shown)
            if page and shown is page:
                page.grid.setFocus()
        self.welcome.refresh()
        self.status.refresh()
        self._menu_bar.refresh()

    def _show_fault(self, error: BaseException) -> None:
        if self.findChild(QMessageBox, "fault"):  # A fault in painting recurs, and gets one box.
            return
        box = prompts.message(
            self,
            plain(f"Something went wrong: {error or type(error).__name__}"),
            f"Your pictures are untouched. The details are in {plain(str(log_file('window')))}.",
        )
        box.setObjectName("fault")
        box.setIcon(QMessageBox.Icon.Warning)
        box.setDetailedText(
            "\n".join(map(plain, "".join(traceback.format_exception(error)).splitlines()))
        )
        prompts.show(box)
