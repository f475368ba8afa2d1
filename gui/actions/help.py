"""The Help menu."""

from importlib.metadata import version

from PySide6.QtGui import QKeySequence

from whyalike.engine import NO_TORCH, has_torch

from ..panels import theme
from ..panels.dialogs import prompts
from ..panels.widgets import STRETCH, Table, button, row
from .menus import Context

_GESTURES = (
    ("Move among pictures", "Arrows, Page Up, Page Down, Home, End"),
    ("Select several", "Shift+arrows, Shift+click, Ctrl+click"),
    ("Move a slider", "Tab to it, then arrows"),
    ("Search by a region", "Drag on the query; or Tab to it, arrows, Shift+arrows, Enter"),
    ("Use a picture for one view", "Drop it on that lane’s header"),
)


def show_shortcuts(context: Context) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    shortcuts = [
        (text.removesuffix("…"), action.shortcut().toString(native))
        for text, action in context.menus.actions.items()
        if not action.shortcut().isEmpty()
    ]
    table = Table("Keyboard shortcuts", ("To", "Use"))
    table.fill([*_GESTURES, *shortcuts])
    dialog = prompts.Dialog(context.window(), "Keyboard shortcuts")
    close = row(STRETCH, button("Close", dialog.accept))
    dialog.arrange(table, close)
    dialog.resize(700, 600)
    prompts.show(dialog)


def show_about(context: Context) -> None:
    box = prompts.message(
        context.window(),
        f"whyalike {version('whyalike')}",
        "Find similar pictures, and see why they are alike."
        + ("" if has_torch() else f"\n\nIndexing on a GPU, or training, {NO_TORCH}."),
    )
    box.setIconPixmap(theme.icon("whyalike", (64, 128)).pixmap(64, 64))
    prompts.show(box)
