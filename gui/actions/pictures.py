"""What can be done with the selected pictures."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtGui import QDesktopServices, QGuiApplication

from whyalike.engine import Item

from ..panels import mime
from ..panels.dialogs import prompts
from ..panels.dialogs.why_alike import WhyAlike
from ..state import queries
from .menus import Context


def find_similar(context: Context) -> None:
    context.session.ask_like(*map(queries.query_example, context.items))


def add_to_query(context: Context, like: bool) -> None:
    context.session.add_examples([queries.example_of(item) for item in context.items], like)


def explain(context: Context) -> None:
    grid, session = context.page.grid, context.session
    parts = session.search, session.previews, session.reasons, session.mix, session.monitor
    prompts.show(WhyAlike(grid, *parts))


def toggle_stack(context: Context) -> None:
    grid = context.page.grid
    if tile := grid.selection.current:
        grid.toggle_stack(tile)


def copy(context: Context) -> None:
    QGuiApplication.clipboard().setMimeData(mime.of_files([item.path for item in context.items]))


def open_file(context: Context) -> None:
    if item := _online_item(context):
        launch(context, item.path)


def launch(context: Context, path: str) -> None:
    if not QDesktopServices.openUrl(mime.file_url(path)):
        context.workspace.notices.warn(f"No program on this computer opens {path}.")


def reveal(context: Context) -> None:
    """Selects the file where the file manager can be told to, and else opens its folder."""
    if not (item := _online_item(context)):
        return
    if sys.platform == "darwin":
        QProcess.startDetached("open", ["-R", item.path])
    elif sys.platform == "win32":
        QProcess.startDetached("explorer", ["/select,", item.path])
    else:
        _reveal_by_dbus(context, item.path)


def _reveal_by_dbus(context: Context, path: str) -> None:
    from PySide6.QtDBus import QDBusConnection, QDBusMessage, QDBusPendingCallWatcher

    def check(watcher: QDBusPendingCallWatcher) -> None:
        if watcher.isError():
            launch(context, os.path.dirname(path))
        watcher.deleteLater()

    service = "org.freedesktop.FileManager1"
    call = QDBusMessage.createMethodCall(
        service, "/org/freedesktop/FileManager1", service, "ShowItems"
    )
    call.setArguments([[Path(path).as_uri()], ""])
    watcher = QDBusPendingCallWatcher(
        QDBusConnection.sessionBus().asyncCall(call), context.window()
    )
    if watcher.isFinished():  # Without a bus the call has already failed, and no signal follows.
        check(watcher)
    else:
        watcher.finished.connect(check)


def _online_item(context: Context) -> Item | None:
    tile = context.page.grid.selection.current
    item = tile.item if tile else context.items[0]
    if not item.online:
        context.workspace.notices.warn(f"{item.path} is offline: connect its drive first.")
    return item if item.online else None
