"""Opening libraries, and changing what they hold."""

from pathlib import Path
from typing import TYPE_CHECKING

from whyalike.engine import data_folder

from ..panels import prompts
from ..panels.folders import FoldersDialog
from ..panels.skipped import SkippedDialog

if TYPE_CHECKING:
    from ..window import Window


def add_folder(window: "Window") -> None:
    prompts.choose_folder(window, "Add a folder of pictures", window.workspace.add_folders)


def create(window: "Window") -> None:
    prompts.choose_new_file(
        window,
        "Create a library",
        "Library.whyalike",
        lambda path: window.workspace.open(Path(path), create=True),
        str(data_folder()),
    )


def open_other(window: "Window") -> None:
    prompts.choose_folder(
        window, "Open a library", lambda path: window.workspace.open(Path(path)), str(data_folder())
    )


def show_folders(window: "Window") -> None:
    prompts.show(FoldersDialog(window.page, window.session, lambda: add_folder(window)))


def show_skipped(window: "Window") -> None:
    prompts.show(SkippedDialog(window.page, window.session))
