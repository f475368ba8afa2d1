"""Ways to start or narrow a search."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from whyalike.engine import PICTURE_SUFFIXES, TEXT_COST, VIDEO_SUFFIXES, Example

from ..panels import prompts
from ..panels.dates import DatesDialog
from ..state import queries, wording

if TYPE_CHECKING:
    from ..window import Window


def _choose_picture(window: "Window", title: str, chosen: Callable[[str], object]) -> None:
    suffixes = sorted(PICTURE_SUFFIXES | VIDEO_SUFFIXES)
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    prompts.choose_file(window, title, f"Pictures and videos ({patterns})", chosen)


def by_file(window: "Window") -> None:
    _choose_picture(window, "Search by a picture", window.workspace.ask_like)


def add_file(window: "Window", like: bool) -> None:
    title = "More like a picture" if like else "Less like a picture"
    _choose_picture(window, title, lambda path: window.session.add_examples([Example(path)], like))


def for_view(window: "Window", view: str) -> None:
    """By the selected picture, or else by a file."""
    session = window.session
    if items := window.items:
        session.ask_view(view, queries.example_of(items[0]))
    else:
        _choose_picture(
            window, "Choose a picture", lambda path: session.ask_view(view, Example(path))
        )


def paste(window: "Window") -> None:
    window.drops.receive(QGuiApplication.clipboard().mimeData() or QMimeData())


def by_words(window: "Window") -> None:
    session = window.session
    if session.takes_words:
        window.page.toolbar.words.setFocus()
        window.page.toolbar.words.selectAll()
        return
    info = session.contents.info
    count = info.pictures + info.videos
    time = wording.rough_time(count * TEXT_COST.cpu_seconds / (os.cpu_count() or 1))
    size = wording.file_size(TEXT_COST.download_bytes)
    prompts.confirm(
        window.page,
        "Switch on searching by words?",
        f"It downloads a model of {size}, once. Reading this library’s "
        f"{wording.counted(count, 'file')} again takes about {time} without a graphics card, and "
        "you can search meanwhile. Your pictures stay on this computer.",
        "Switch on",
        lambda: session.indexing.add_view("text"),
    )


def within_folder(window: "Window") -> None:
    session = window.session
    start = next((folder.path for folder in session.contents.info.folders if folder.online), "")
    prompts.choose_folder(
        window, "Show only this folder", lambda path: session.search.narrow(folder=path), start
    )


def within_dates(window: "Window") -> None:
    prompts.show(DatesDialog(window.page, window.session.search))
