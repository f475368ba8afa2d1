"""What can be done with the selected pictures, and with a lane."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtGui import QDesktopServices, QGuiApplication

from whyalike.engine import Hit, Item

from ..panels import mime
from ..panels.dialogs import prompts
from ..panels.dialogs.why_alike import WhyAlike
from ..panels.results.lanes import LaneGrid
from ..state import queries, wording
from ..state.lanes import FUSED
from .menus import Context


def find_similar(context: Context) -> None:
    context.session.ask_like(*map(queries.query_example, context.items))


def add_to_query(context: Context, like: bool) -> None:
    context.session.add_examples([queries.example_of(item) for item in context.items], like)


def explain(context: Context) -> None:
    grid, session = context.page.grid, context.session
    prompts.show(WhyAlike(grid, session.search, session.previews, session.mix, session.monitor))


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


def export_csv(context: Context) -> None:
    from whyalike.engine import write_csv

    _, hits = _lane(context)
    prompts.choose_new_file(
        context.window(),
        "Export the lane as CSV",
        "results.csv",
        lambda path: _export(context, lambda: write_csv(hits, path), len(hits), path),
    )


def export_sheet(context: Context) -> None:
    from whyalike.engine import contact_sheet

    session, (name, hits) = context.session, _lane(context)
    preview = session.previews.get(queries.main_example(session.search.query))

    def export(path: str) -> None:
        def draw() -> None:
            contact_sheet(session.library, {name: hits}, path, preview.pixels if preview else None)

        _export(context, draw, len(hits), path)

    prompts.choose_new_file(
        context.window(), "Export the lane as a contact sheet", "results.png", export
    )


def export_copies(context: Context) -> None:
    from whyalike.engine import copy_files

    _, hits = _lane(context)
    prompts.choose_folder(
        context.window(),
        f"Copy {wording.counted(len(hits), 'file')} to a folder",
        lambda folder: _export(context, lambda: copy_files(hits, folder), len(hits), folder),
    )


def _lane(context: Context) -> tuple[str, list[Hit]]:
    """The lane used last: all that it has loaded, or its selection where that is several."""
    grid, session = context.page.grid, context.session
    name = grid.name if isinstance(grid, LaneGrid) else FUSED
    chosen = [item for item in context.items if isinstance(item, Hit)]
    hits = chosen if len(chosen) > 1 else session.lanes.lane(name).hits
    return session.contents.labels.get(name, "Fused"), hits


def _export(context: Context, write: Callable[[], object], count: int, place: str) -> None:
    confirmation = f"Exported {wording.counted(count, 'result')} to {place}."
    session = context.session
    session.tasks.run("Exporting", lambda _: write(), lambda _: session.notices.tell(confirmation))
