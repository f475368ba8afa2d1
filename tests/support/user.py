"""Works a window as its user would: through menus, dialogs, clicks, keys and drops."""

import os
import time

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPointF, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from whyalike.gui.panels import mime
from whyalike.gui.panels.tile_painter import spots
from whyalike.gui.state.lanes import FUSED

LEFT = Qt.MouseButton.LeftButton
NO_KEY = Qt.KeyboardModifier.NoModifier
PATIENCE_S = 180  # The first run on a machine prepares the models.


def wait_until(condition, every_ms=10):
    """QTest.qWait would keep the interpreter's lock from the worker threads."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        loop = QEventLoop()
        QTimer.singleShot(every_ms, loop.quit)
        loop.exec()
        if condition():
            return
        assert time.monotonic() < deadline, "The window never got there."


def names(items):
    return [os.path.basename(item.path) for item in items]


class User:
    def __init__(self, window):
        self.window = window

    @property
    def page(self):
        return self.window.page

    @property
    def session(self):
        return self.window.session

    @property
    def message(self):
        banner = self.window.banner
        return banner.message.text() if banner.isVisible() else ""

    def is_settled(self):
        workspace = self.window.workspace
        if workspace.opening or workspace.session is None:
            return not workspace.opening
        indexing = self.session.indexing
        at_work = indexing.busy and not indexing.paused
        return not (
            at_work or self.session.busy or self.session.deep_pass.busy or self.page.thumbnails.busy
        )

    def wait(self, condition=lambda: True):
        for _ in range(2):  # The repaint after the last answer may ask for thumbnails.
            wait_until(lambda: self.is_settled() and condition())

    def lane(self, view=FUSED):
        return self.page.lanes.lanes[view]

    def hits(self, view=FUSED):
        return [tile.item for tile in self.lane(view).grid.tiles]

    def choose(self, text, row=None):
        """A menu's action, or a row of the submenu `text`."""
        action = self.window.menus.actions[text] if row is None else self.rows(text)[row]
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def rows(self, submenu):
        menu = self.window.menus.by_name[submenu]
        menu.aboutToShow.emit()
        return {action.text(): action for action in menu.actions()}

    def dialog(self, kind):
        (found,) = [one for one in self.window.findChildren(kind) if one.isVisible()]
        return found

    def pick_file(self, path, settle=True):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        if settle:
            self.wait()

    def agree(self, verb):
        (button,) = [one for one in self.dialog(QMessageBox).buttons() if one.text() == verb]
        self.click(button)

    def click(self, widget, point=None, keys=NO_KEY):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, keys, point or widget.rect().center())
        self.wait()

    def click_tile(self, grid, place, spot=None, keys=NO_KEY):
        square = grid.square(place)
        target = spots(grid.tiles[place], square)[spot] if spot else square
        grid.setFocus()
        self.click(grid.viewport(), target.center(), keys)

    def move(self, widget, point, buttons=Qt.MouseButton.NoButton):
        places = QPointF(point), QPointF(widget.mapToGlobal(point))
        event = QMouseEvent(
            QEvent.Type.MouseMove, *places, Qt.MouseButton.NoButton, buttons, NO_KEY
        )
        QApplication.sendEvent(widget, event)

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, NO_KEY, start)
        self.move(widget, end, LEFT)
        QTest.mouseRelease(widget, LEFT, NO_KEY, end)
        self.wait()

    def press(self, key, keys=NO_KEY):
        if QApplication.activeModalWidget() is None:
            self.window.activateWindow()
            wait_until(self.window.isActiveWindow, every_ms=0)
        QTest.keyClick(QApplication.activeModalWidget() or QApplication.focusWidget(), key, keys)
        self.wait()

    def let_go_of(self, data, onto=None):
        """Drop a path or mime data, and return the action that its source would be told."""
        if not isinstance(data, QMimeData):
            data = mime.of_files([os.fspath(data)])
        onto = onto or self.window
        point = QPointF(onto.mapTo(self.window, onto.rect().center()))
        offered = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(point, offered, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
            QApplication.sendEvent(self.window.windowHandle(), event)
        return event.dropAction()

    def drop(self, data, onto=None):
        self.let_go_of(data, onto)
        self.wait()
