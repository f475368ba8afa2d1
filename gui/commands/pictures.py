"""What can be done with the selected pictures, and with a lane."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QProcess
from PySide6.QtGui import QDesktopServices, QGuiApplication

from whyalike.engine import Hit, Item

from .. import mime
from ..panels import prompts
from ..panels.lanes import LaneGrid
from ..panels.why_alike import WhyAlike
from ..state import queries, wording
from ..state.lanes import FUSED

if TYPE_CHECKING:
    from ..window import Window


def find_similar(window: "Window") -> None:
    window.session.ask_like(*map(queries.query_example, window.items))


def add_to_query(window: "Window", like: bool) -> None:
    window.session.add_examples([queries.example_of(item) for item in window.items], like)


def explain(window: "Window") -> None:
    prompts.show(WhyAlike(window.session, window.page.grid))


def toggle_stack(window: "Window") -> None:
    grid = window.page.grid
    if tile := grid.selection.current:
        grid.toggle_stack(tile)


def copy(window: "Window") -> None:
    QGuiApplication.clipboard().setMimeData(mime.of_files([item.path for item in window.items]))


def open_file(window: "Window") -> None:
    if item := _online_item(window):
        launch(window, item.path)


def launch(window: "Window", path: str) -> None:
    if not QDesktopServices.openUrl(mime.file_url(path)):
        window.workspace.notices.warn(f"No program on this computer opens {path}.")


def reveal(window: "Window") -> None:
    """Selects the file where the file manager can be told to, and else opens its folder."""
    if not (item := _online_item(window)):
        return
    if sys.platform == "darwin":
        QProcess.startDetached("open", ["-R", item.path])
    elif sys.platform == "win32":
        QProcess.startDetached("explorer", ["/select,", item.path])
    else:
        _reveal_by_dbus(window, item.path)


def _reveal_by_dbus(window: "Window", path: str) -> None:
    from PySide6.QtDBus import QDBusConnection, QDBusMessage, QDBusPendingCallWatcher

    def check(watcher: QDBusPendingCallWatcher) -> None:
        if watcher.isError():
            launch(window, os.path.dirname(path))
        watcher.deleteLater()

    service = "org.freedesktop.FileManager1"
    call = QDBusMessage.createMethodCall(
        service, "/org/freedesktop/FileManager1", service, "ShowItems"
    )
    call.setArguments([[Path(path).as_uri()], ""])
    watcher = QDBusPendingCallWatcher(QDBusConnection.sessionBus().asyncCall(call), window)
    if watcher.isFinished():  # With no bus it has failed already, and says no more.
        check(watcher)
    else:
        watcher.finished.connect(check)


def _online_item(window: "Window") -> Item | None:
    tile = window.page.grid.selection.current
    item = tile.item if tile else window.items[0]
    if not item.online:
        window.workspace.notices.warn(f"{item.path} is offline: connect its drive first.")
    return item if item.online else None


def export_csv(window: "Window") -> None:
    from whyalike.engine import write_csv

    _, hits = _lane(window)
    prompts.choose_new_file(
        window,
        "Export the lane as CSV",
        "results.csv",
        lambda path: _export(window, lambda: write_csv(hits, path), len(hits), path),
    )


def export_sheet(window: "Window") -> None:
    from whyalike.engine import contact_sheet

    session, (name, hits) = window.session, _lane(window)
    preview = session.previews.get(queries.main_example(session.search.query))

    def export(path: str) -> None:
        def draw() -> None:
            contact_sheet(session.library, {name: hits}, path, preview.pixels if preview else None)

        _export(window, draw, len(hits), path)

    prompts.choose_new_file(window, "Export the lane as a contact sheet", "results.png", export)


def export_copies(window: "Window") -> None:
    from whyalike.engine import copy_files

    _, hits = _lane(window)
    prompts.choose_folder(
        window,
        f"Copy {wording.counted(len(hits), 'file')} to a folder",
        lambda folder: _export(window, lambda: copy_files(hits, folder), len(hits), folder),
    )


def _lane(window: "Window") -> tuple[str, list[Hit]]:
    """The lane used last: all that it has loaded, or its selection where that is several."""
    grid, session = window.page.grid, window.session
    name = grid.name if isinstance(grid, LaneGrid) else FUSED
    chosen = [item for item in window.items if isinstance(item, Hit)]
    hits = chosen if len(chosen) > 1 else session.lanes.lane(name).hits
    return session.contents.labels.get(name, "Fused"), hits


def _export(window: "Window", write: Callable[[], object], count: int, place: str) -> None:
    confirmation = f"Exported {wording.counted(count, 'result')} to {place}."
    session = window.session
    session.jobs.run("Exporting", lambda _: write(), lambda _: session.notices.tell(confirmation))
