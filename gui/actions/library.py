"""Opening libraries, and changing what they hold."""

from pathlib import Path

from whyalike.engine import DeepCost, data_folder

from ..panels.dialogs import prompts
from ..panels.dialogs.contents import FoldersDialog, SkippedDialog
from ..state.deep_pass import offer_text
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


def switch_deep_pass(context: Context) -> None:
    deep_pass = context.session.deep_pass

    def ask(cost: DeepCost) -> None:
        detail = (
            f"{offer_text(cost)} You can search meanwhile, and no picture leaves this computer."
        )
        prompts.confirm(
            context.page, "Look deeper?", detail, "Look deeper", lambda: deep_pass.switch(True)
        )
        deep_pass.changed.emit()  # The menu's tick shows the truth, also after a refusal.

    if deep_pass.is_on:
        deep_pass.switch(False)
    else:
        deep_pass.ask_cost(ask)
