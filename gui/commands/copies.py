"""Clearing spare copies away."""

from typing import TYPE_CHECKING

from ..panels import prompts
from ..state import wording
from ..trash import SystemTrash

if TYPE_CHECKING:
    from ..window import Window


def move_to_trash(window: "Window") -> None:
    review = window.session.copies
    spares = review.groups.spares
    size = wording.file_size(sum(copy.size for copy in spares))
    prompts.confirm(
        window.page,
        f"Move {wording.counted(len(spares), 'spare file')} ({size}) to the trash?",
        "Each is checked again first, against the file that stays. Edits and originals stay "
        "where they are, and Undo puts everything back.",
        "Move to the trash",
        lambda: review.move_to_trash(spares, SystemTrash()),
    )


def undo(window: "Window") -> None:
    window.session.copies.undo(SystemTrash())
