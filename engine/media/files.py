"""Open a user's file without waiting for ever on something that only has a file's name."""

import os
import stat
from typing import BinaryIO

from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile


def open_regular(path: StrPath) -> BinaryIO:
    """A non-empty regular file, open for reading. `OSError` passes through."""
    _check(os.stat(path))  # Merely opening a device can set it off.
    return open(path, "rb", opener=_open_at_once)


def _open_at_once(path: str, flags: int) -> int:
    # The name may have passed to a pipe since the check. Regular files ignore the flag.
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _check(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise UnreadableFile("a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableFile("not a regular file (a pipe, socket or device)")
    if status.st_size == 0:
        raise UnreadableFile("the file is empty")
