"""Opening SQLite files, and creating or checking the folder that holds them."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..runtime.disk import write_atomically
from ..runtime.errors import WhyalikeError
from . import schema
from .lock import writer_lock

_LEFTOVERS = {schema.LOCK_FILE, schema.HOLDER_FILE, ".DS_Store", "Thumbs.db", "desktop.ini"}


def uri(path: Path) -> str:
    """Never creates the file. SQLite opens one that is write-protected for reading."""
    return f"{path.as_uri()}?mode=rw"


def _open(path: Path) -> sqlite3.Connection:
    """The journal stays in its default mode: unlike WAL, it suits read-only and network drives."""
    return sqlite3.connect(uri(path), uri=True, timeout=60, check_same_thread=False)


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection for one thread and one task."""
    with _blaming(path), closing(_open(path)) as connection:
        yield connection


class Reader:
    """Queries from any thread, on connections that stay open and so keep their cache."""

    def __init__(
        self, path: Path, adapters: Mapping[int, Callable[[sqlite3.Connection], None]]
    ) -> None:
        """`adapters` make a connection to each older format see the present one."""
        self._path, self._adapters = path, adapters
        self._idle: list[tuple[sqlite3.Connection, int]] = []  # With the format that it sees.

    def all(self, query: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
        with self.borrow() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def borrow(self) -> Iterator[sqlite3.Connection]:
        with _blaming(self._path):
            connection, version = self._take()
            try:
                yield connection
            finally:
                self._idle.append((connection, version))

    def _take(self) -> tuple[sqlite3.Connection, int]:
        with suppress(IndexError):
            connection, version = self._idle.pop()
            if version not in self._adapters or version == format_of(connection):
                return connection, version
            connection.close()  # A writer has migrated the library since.
        connection = _open(self._path)
        version = format_of(connection)
        if version in self._adapters:
            self._adapters[version](connection)
        return connection, version

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection, _ in idle:
            connection.close()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        raise WhyalikeError(f"Cannot use {path}: {error}.") from error


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA main.user_version").fetchone()[0])


def create_database(path: Path, script: str) -> None:
    with closing(sqlite3.connect(":memory:")) as draft:
        draft.executescript(script)
        write_atomically(path, draft.serialize())


def is_library(folder: Path) -> bool:
    return (folder / schema.CATALOGUE_FILE).is_file()


def create_library(folder: Path) -> None:
    catalogue = folder / schema.CATALOGUE_FILE
    if folder.exists() and not folder.is_dir():
        raise WhyalikeError(f"{folder} is a file, and a library is a folder.")
    names = os.listdir(folder) if folder.exists() else []
    if catalogue.name in names:
        return
    if any(name not in _LEFTOVERS and not name.endswith(".draft") for name in names):
        raise WhyalikeError(f"{folder} holds other things and is not a whyalike library.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077 and os.name == "posix":
        folder.chmod(0o700)
    with writer_lock(folder):
        if not catalogue.exists():
            create_database(catalogue, schema.CATALOGUE)


def check_library(folder: Path) -> None:
    catalogue = folder / schema.CATALOGUE_FILE
    if not is_library(folder):
        if folder.is_dir() and any(folder.iterdir()):
            raise WhyalikeError(f"{folder} is not a whyalike library.")
        raise WhyalikeError(f"There is no library at {folder}: index a folder first.")
    with connect(catalogue) as connection:
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        version = format_of(connection)
    if application != schema.APPLICATION_ID:
        raise WhyalikeError(f"{folder} is not a whyalike library.")
    if version > schema.FORMAT_VERSION:
        raise WhyalikeError(
            f"{folder} is in format {version}, newer than this whyalike reads "
            f"({schema.FORMAT_VERSION}): upgrade whyalike."
        )


def is_damage(error: BaseException | None) -> bool:
    """As against a busy, full or unreadable disk."""
    damage = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR
    return isinstance(error, sqlite3.Error) and error.sqlite_errorcode & 0xFF in damage
