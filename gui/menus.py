"""Turns rows of commands into Qt's menus, actions and shortcuts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from .panels.widgets import menu_text

if TYPE_CHECKING:
    from .window import Window

Test = Callable[["Window"], object]
PICTURE_MENU = "Picture"


@dataclass(frozen=True)
class Action:
    text: str
    shortcut: str  # Several are parted by "; ", and the menu shows the first.
    run: Callable[["Window"], object]
    enabled: Test | None = None
    checked: Test | None = None


@dataclass(frozen=True)
class Submenu:
    """Its rows are listed afresh each time it opens."""

    text: str
    rows: Callable[["Window"], Iterable[Action | None]]
    enabled: Test


Row = Action | Submenu | None  # None is a separator.


class Menus:
    def __init__(self, window: "Window", table: dict[str, tuple[Row, ...]]) -> None:
        self.actions: dict[str, QAction] = {}
        self.by_name: dict[str, QMenu] = {}
        self._window = window
        self._rows: list[tuple[QAction, Test | None, Test | None]] = []
        for name, rows in table.items():
            menu = self.by_name[name.replace("&", "")] = window.menuBar().addMenu(name)
            for row in rows:
                self._add(menu, row)
        # Their keys are plain ones, such as Space, which belong to whichever widget has the focus.
        for action in self.picture_actions:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    @property
    def picture_actions(self) -> list[QAction]:
        return self.by_name[PICTURE_MENU].actions()

    def refresh(self) -> None:
        for action, enabled, checked in self._rows:
            self._refresh(action, enabled, checked)

    def _refresh(self, action: QAction, enabled: Test | None, checked: Test | None) -> None:
        action.setEnabled(enabled is None or bool(enabled(self._window)))
        if checked:
            action.setChecked(action.isEnabled() and bool(checked(self._window)))

    def _add(self, menu: QMenu, row: Row) -> None:
        if isinstance(row, Submenu):
            submenu = self.by_name[row.text] = menu.addMenu(row.text)
            submenu.aboutToShow.connect(lambda: self._list(submenu, row))
            self._rows.append((submenu.menuAction(), row.enabled, None))
            return
        action = self._action(menu, row)
        menu.addAction(action)
        if row:
            self.actions[row.text] = action
            self._rows.append((action, row.enabled, row.checked))

    def _list(self, menu: QMenu, submenu: Submenu) -> None:
        menu.clear()
        for row in submenu.rows(self._window):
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
        action.triggered.connect(lambda: row.run(self._window))
        return action
