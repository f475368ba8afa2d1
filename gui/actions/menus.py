"""Turns rows of commands into Qt's menus, actions and shortcuts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from whyalike.engine import Item

from ..panels.library_page import LibraryPage
from ..panels.mime import DropTarget
from ..panels.widgets import Menus, menu_text
from ..state.session import Session
from ..state.workspace import Workspace


class Context(Protocol):
    """What a command may use of the main window."""

    workspace: Workspace
    menus: Menus
    drops: DropTarget

    @property
    def page(self) -> LibraryPage: ...
    @property
    def session(self) -> Session: ...
    @property
    def items(self) -> list[Item]: ...
    def window(self) -> QWidget: ...


Test = Callable[[Context], object]


@dataclass(frozen=True)
class Action:
    text: str
    shortcut: str  # Several are separated by "; ", and the menu shows the first.
    run: Callable[[Context], object]
    enabled: Test | None = None
    checked: Test | None = None


@dataclass(frozen=True)
class Submenu:
    """Its rows are listed afresh each time it opens."""

    text: str
    rows: Callable[[Context], Iterable[Action | None]]
    enabled: Test


Row = Action | Submenu | None  # None is a separator.


class MenuBar:
    """Fills `bar` from `table`, and keeps each action enabled and checked as its row says."""

    def __init__(self, bar: QMenuBar, context: Context, table: dict[str, tuple[Row, ...]]) -> None:
        self.menus = Menus()
        self._context = context
        self._rows: list[tuple[QAction, Test | None, Test | None]] = []
        for name, rows in table.items():
            menu = self.menus.by_name[name.replace("&", "")] = bar.addMenu(name)
            for row in rows:
                self._add(menu, row)
        # These have plain keys such as Space, which must work only while a grid has the focus.
        for action in self.menus.picture_actions:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def refresh(self) -> None:
        for action, enabled, checked in self._rows:
            self._refresh(action, enabled, checked)

    def _refresh(self, action: QAction, enabled: Test | None, checked: Test | None) -> None:
        action.setEnabled(enabled is None or bool(enabled(self._context)))
        if checked:
            action.setChecked(action.isEnabled() and bool(checked(self._context)))

    def _add(self, menu: QMenu, row: Row) -> None:
        if isinstance(row, Submenu):
            submenu = self.menus.by_name[row.text] = menu.addMenu(row.text)
            submenu.aboutToShow.connect(lambda: self._list(submenu, row))
            self._rows.append((submenu.menuAction(), row.enabled, None))
            return
        action = self._action(menu, row)
        menu.addAction(action)
        if row:
            self.menus.actions[row.text] = action
            self._rows.append((action, row.enabled, row.checked))

    def _list(self, menu: QMenu, submenu: Submenu) -> None:
        menu.clear()
        for row in submenu.rows(self._context):
            action = self._action(menu, row)
            menu.addAction(action)
            if row:
                self._refresh(action, row.enabled, row.checked)

    def _action(self, parent: QObject, row: Action | None) -> QAction:
        action = QAction(parent)
        if row is None:
            action.setSeparator(True)
            return action
        action.setText(menu_text(row.text))
        action.setShortcuts(QKeySequence.listFromString(row.shortcut) if row.shortcut else [])
        action.setCheckable(row.checked is not None)
        action.triggered.connect(lambda: row.run(self._context))
        return action
