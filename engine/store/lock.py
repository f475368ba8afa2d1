"""One writer at a time. The system frees the lock when its holder dies."""

import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..runtime.errors import LibraryBusy, WhyalikeError
from .schema import FILLING_LOCK_FILE, HOLDER_FILE, LOCK_FILE


@contextmanager
def writer_lock(library: Path) -> Iterator[None]:
    import filelock

    lock = _lock(library, LOCK_FILE)
    note = library / HOLDER_FILE
    try:
        lock.acquire(timeout=2)  # Outwaits a look for changes, or one commit of the deep pass.
    except filelock.Timeout:
        holder = "another program"
        with suppress(OSError):
            holder = os.fsdecode(note.read_bytes()) or holder
        raise LibraryBusy(f"The library is being written by {holder}.") from None
    try:
        program = Path(sys.argv[0]).name or "python"
        holder = f"{program} (process {os.getpid()} on {platform.node()}, since {time.ctime()})"
        # The note is a courtesy: a full disk must not stop a writer from freeing space.
        with suppress(OSError):
            note.touch(0o600)
            note.write_bytes(os.fsencode(holder))
        yield
    finally:
        note.unlink(missing_ok=True)
        lock.release()


@contextmanager
def filling_lock(library: Path) -> Iterator[bool]:
    """True for the one program that fills in missing codes. It keeps no writer out."""
    import filelock

    lock = _lock(library, FILLING_LOCK_FILE)
    with suppress(filelock.Timeout):
        lock.acquire(timeout=0)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _lock(library: Path, name: str) -> Any:
    import filelock

    if not os.access(library, os.W_OK):
        raise WhyalikeError(f"The library {library} is read-only.")
    return filelock.FileLock(library / name, mode=0o600, thread_local=False)
