"""Opening libraries, and changing what they hold."""

from pathlib import Path

from whyalike.engine import data_folder

from ..panels.dialogs import prompts
from ..panels.dialogs.contents import FoldersDialog, SkippedDialog
from .menus import Context


def add_folder(context: Context) -> None:
    prompts.choose_folder(
        context.window(), "Add a folder of pictures", context.workspace.add_folders
    )


def create(context: Context) -> None:
    prompts.choose_new_file(
        context.window(),
        "Create a library",
        "Library.whyalike",
        lambda path: context.workspace.open(Path(path), create=True),
        str(data_folder()),
    )


def open_other(context: Context) -> None:
    prompts.choose_folder(
        context.window(),
        "Open a library",
        lambda path: context.workspace.open(Path(path)),
        str(data_folder()),
    )


def show_folders(context: Context) -> None:
    session = context.session
    dialog = FoldersDialog(
        context.page, session.monitor, session.indexing, lambda: add_folder(context)
    )
    prompts.show(dialog)


def show_skipped(context: Context) -> None:
    prompts.show(SkippedDialog(context.page, context.session.monitor, context.session.indexing))
