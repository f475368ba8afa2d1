"""Moving spare copies to the desktop's trash, and back."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QFile, QStandardPaths

from whyalike.engine import WhyalikeError

from ..panels.dialogs import prompts
from ..state import wording
from .menus import Context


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


class SystemTrash:
    """Qt finds the trash on each system, and fails where a drive has none."""

    def put(self, path: str) -> str:
        # Qt would read other bytes as replacement characters, and so mean another file.
        if any("\ud800" <= character <= "\udfff" for character in path):
            raise WhyalikeError("the trash cannot take a name that is not Unicode")
        # On Linux the trash lies in this folder, which a new account may not have yet.
        data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
        os.makedirs(data, exist_ok=True)
        file = QFile(path)
        if not file.moveToTrash():
            raise WhyalikeError("its drive has no trash, or does not let it be moved there")
        return file.fileName()

    def restore(self, trashed: str, path: str) -> None:
        if not os.path.lexists(trashed):
            raise WhyalikeError("it is no longer in the trash")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        file = QFile(trashed)
        if not file.rename(path):  # Unlike `os.rename`, it never replaces a file.
            raise WhyalikeError(file.errorString())
        if record := _record_of(Path(trashed)):
            record.unlink(missing_ok=True)


def _record_of(trashed: Path) -> Path | None:
    """The note in which the trash keeps a file's old place."""
    if sys.platform == "win32":
        return trashed.with_name(f"$I{trashed.name[2:]}") if trashed.name[:2] == "$R" else None
    is_freedesktop = trashed.parent.name == "files"
    return (
        trashed.parent.with_name("info") / f"{trashed.name}.trashinfo" if is_freedesktop else None
    )
