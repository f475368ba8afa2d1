"""One writer at a time. The system frees the lock when its holder dies."""

import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..runtime.errors import LibraryBusy, WhyalikeError
from .schema import HOLDER_FILE, LOCK_FILE


@contextmanager
def writer_lock(library: Path) -> Iterator[None]:
    import filelock

    if not os.access(library, os.W_OK):
        raise WhyalikeError(f"The library {library} is read-only.")
    lock = filelock.FileLock(library / LOCK_FILE, mode=0o600, thread_local=False)
    note = library / HOLDER_FILE
    try:
        lock.acquire(timeout=1)  # Outwaits a window's quick look for changes.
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
