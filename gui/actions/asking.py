"""Ways to start or narrow a search."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from whyalike.engine import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Example

from ..panels.dialogs import prompts
from ..panels.dialogs.dates import DatesDialog
from ..state import queries
from . import library
from .menus import Context


def _choose_picture(context: Context, title: str, chosen: Callable[[str], object]) -> None:
    suffixes = sorted(PICTURE_SUFFIXES | VIDEO_SUFFIXES)
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    prompts.choose_file(context.window(), title, f"Pictures and videos ({patterns})", chosen)


def by_file(context: Context) -> None:
    _choose_picture(context, "Search by a picture", context.workspace.ask_like)


def add_file(context: Context, like: bool) -> None:
    title = "More like a picture" if like else "Less like a picture"
    _choose_picture(
        context, title, lambda path: context.session.add_examples([Example(path)], like)
    )


def for_view(context: Context, view: str) -> None:
    """By the selected picture, or else by a file."""
    session = context.session
    if items := context.items:
        session.search.ask_view(view, queries.example_of(items[0]))
    else:
        _choose_picture(
            context, "Choose a picture", lambda path: session.search.ask_view(view, Example(path))
        )


def paste(context: Context) -> None:
    context.drops.receive(QGuiApplication.clipboard().mimeData() or QMimeData())


def by_words(context: Context) -> None:
    session = context.session
    if session.contents.takes_words:
        context.page.toolbar.words.setFocus()
        context.page.toolbar.words.selectAll()
    else:
        library.switch_deep_pass(context)


def within_folder(context: Context) -> None:
    session = context.session
    start = next((folder.path for folder in session.contents.info.folders if folder.online), "")
    prompts.choose_folder(
        context.window(),
        "Show only this folder",
        lambda path: session.search.narrow(folder=path),
        start,
    )


def within_dates(context: Context) -> None:
    prompts.show(DatesDialog(context.page, context.session.search))
