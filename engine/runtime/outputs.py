"""Writing a file that the user has named, without harm to one that somebody else wrote."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .arguments import check_path
from .disk import StrPath, write_atomically
from .errors import WhyalikeError

IsOurs = Callable[[BinaryIO], bool]
_STANDARD_OUTPUT = 1


def check_output(path: StrPath, is_ours: IsOurs) -> None:
    """Lets a mistake be reported before the slow work."""
    check_path(path)
    if _is_standard_output(path) or _is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise WhyalikeError(f"There is no folder {Path(path).parent} to hold {target.name}.")
    if target.exists() and not (target.is_file() and _may_replace(target, is_ours)):
        raise WhyalikeError(
            f"{path} is not as whyalike wrote it, and is never overwritten: choose another name."
        )
    if not all(os.access(one, os.W_OK) for one in (target.parent, target) if one.exists()):
        raise WhyalikeError(f"{path} cannot be written: permission denied.")


def write_output(path: StrPath, data: bytes, is_ours: IsOurs) -> None:
    """A failure leaves the earlier file, or none."""
    check_output(path, is_ours)
    if _is_standard_output(path):
        # Opened by name, a file that the shell redirects to would be written from its start.
        with open(_STANDARD_OUTPUT, "wb", closefd=False) as stream:
            stream.write(data)
    elif _is_stream(path):
        Path(path).write_bytes(data)
    else:
        target = Path(os.path.realpath(path))
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
        write_atomically(target, data, mode)


def _may_replace(target: Path, is_ours: IsOurs) -> bool:
    with target.open("rb") as file:
        return not file.peek(1) or is_ours(file)


def _is_stream(path: StrPath) -> bool:
    return Path(path).is_char_device() or Path(path).is_fifo()


def _is_standard_output(path: StrPath) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.stat(path), os.fstat(_STANDARD_OUTPUT))
    return False
