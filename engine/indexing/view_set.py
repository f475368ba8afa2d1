"""The views that a library has: adding and dropping them, and preparing their networks."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from ..encodings import DEFAULT_VIEWS, View, install_view, load_view
from ..runtime.disk import sync_folder
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from ..runtime.workers import WorkerDied, WorkerProcess, send
from ..search.fusion import check_views
from ..store.schema import VIEWS_FOLDER
from ..store.writer import Writer
from .control import Control


def add_views(
    writer: Writer,
    wanted: Sequence[tuple[str, str | None]],
    progress: OnProgress = ignore_progress,
    control: Control | None = None,
    *,
    replace: bool = False,
) -> None:
    """Add views by name and source, all or none. Asking for one again changes nothing."""
    recipes = {} if replace else {name: recipe for name, _, recipe in writer.catalogue.views()}
    added = []
    for name, source in wanted:
        if name in recipes and source is None:
            continue
        folder = Path(tempfile.mkdtemp(prefix="view-", dir=writer.library / VIEWS_FOLDER))
        if name in DEFAULT_VIEWS and source is None:
            install_view(name, None, folder)
        else:
            _call_apart(_install, (name, source, folder), progress, control)
        view = load_view(folder)
        if name not in recipes:
            recipes[name] = view.recipe
            added.append(view)
        elif recipes[name] != view.recipe:
            raise WhyalikeError(
                f"The library has another view named {name}: choose a new name, or forget that one."
            )
    if added:
        sync_folder(writer.library / VIEWS_FOLDER)
        with writer.transaction():
            for view in added:
                writer.add_view(view.name, view.folder.name, view.recipe)


def drop_views(writer: Writer, names: Sequence[str]) -> None:
    present = [name for name, _, _ in writer.catalogue.views()]
    check_views(names, present)
    if set(present) <= set(names):
        raise WhyalikeError("A library needs at least one view: add another first.")
    with writer.transaction():
        for name in names:
            writer.drop_view(name)


def make_ready(views: Iterable[View], progress: OnProgress, control: Control | None = None) -> None:
    if folders := [view.folder for view in views if not view.is_ready()]:
        _call_apart(_make_ready, (folders,), progress, control)


def _call_apart(
    function: Callable[..., None],
    args: Sequence[object],
    progress: OnProgress,
    control: Control | None,
) -> None:
    """In a process of its own, so that torch's memory is given back and a stop is prompt."""
    finished = threading.Event()
    with closing(WorkerProcess(watched=False)) as worker:

        def close_on_stop() -> None:
            while control and not finished.wait(0.1):
                if control.stopped:
                    return worker.close()
            return None

        threading.Thread(target=close_on_stop, daemon=True).start()
        try:
            worker.call(function, *args, on_message=progress)
        except WorkerDied:
            raise WhyalikeError("Preparing the view crashed: is its model file sound?") from None
        finally:
            finished.set()


def _install(name: str, source: str | None, folder: Path) -> None:
    install_view(name, source, folder, send).make_ready(send)


def _make_ready(folders: Sequence[Path]) -> None:
    for folder in folders:
        load_view(folder).make_ready(send)
