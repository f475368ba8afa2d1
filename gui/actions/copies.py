"""Clearing spare copies away."""

from ..panels.dialogs import prompts
from ..state import wording
from .menus import Context
from .trash import SystemTrash


def move_to_trash(context: Context) -> None:
    review = context.session.copies
    spares = review.groups.spares
    size = wording.file_size(sum(copy.size for copy in spares))
    prompts.confirm(
        context.page,
        f"Move {wording.counted(len(spares), 'spare file')} ({size}) to the trash?",
        "Each is checked again first, against the file that stays. Edits and originals stay "
        "where they are, and Undo puts everything back.",
        "Move to the trash",
        lambda: review.move_to_trash(spares, SystemTrash()),
    )


def undo(context: Context) -> None:
    context.session.copies.undo(SystemTrash())
