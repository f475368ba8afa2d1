"""The differences between folders on disk and the catalogue, as one run finds and settles them.

They lie in temporary tables, so that memory does not grow with the folder.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..media.fingerprint import SHORT_BYTES
from . import paths
from .records import Stamp
from .schema import FILES, IN_SUBTREE
from .writer import Writer

_TABLES = """
CREATE TEMP TABLE fresh (              -- Files on disk that are new or changed.
    path BLOB PRIMARY KEY, size, modified, changed, inode,
    known INTEGER,                     -- The indexed file that was at this path.
    twin INTEGER                       -- The indexed file that turns out to have this content.
);
CREATE TEMP TABLE stale (id INTEGER PRIMARY KEY, replaced INTEGER);  -- Entries gone or changed.
CREATE TEMP TABLE candidates (         -- Entries that a fresh file may turn out to be.
    id INTEGER PRIMARY KEY, path, size, modified, changed, inode, fingerprint
);
CREATE INDEX candidates_by_size ON candidates (size, substr(fingerprint, 1, 16), path);
CREATE INDEX candidates_by_inode ON candidates (inode);
"""
_ENTRY = """files.id, CAST(directories.path || name AS BLOB), files.size, files.modified,
    files.changed, files.inode, fingerprint"""
_PAGE = 512


class Directory(NamedTuple):
    id: int
    attached: str | None
    problem: str | None
    sidecars: str | None  # A digest of those that its files' dates were last read from.


class Entry(NamedTuple):
    """An indexed file, as the catalogue has it."""

    id: int
    path: bytes
    stamp: Stamp
    fingerprint: bytes


class FreshFile(NamedTuple):
    path: bytes
    stamp: Stamp
    known: int | None  # The indexed file that was at this path.


class Loss(NamedTuple):
    """An entry whose content was not found again."""

    id: int
    path: bytes
    is_indexed: bool
    is_replaced: bool  # Another content lies at its path.
    awaits_reading: bool  # That content is new, so this may be an edit.
    is_in_place: bool  # That content has the same inode.
    is_older: bool  # That content has a date of its own, from before the entry's last change.


class Changes:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._sql = writer, writer.sql
        self._sql.executescript(_TABLES)

    # What the catalogue knows.

    def directories(self, start: bytes) -> dict[bytes, Directory]:
        query = f"SELECT path, id, attached, problem, sidecars FROM directories WHERE {IN_SUBTREE}"
        rows = self._sql.execute(query, paths.subtree(start))
        return {path: Directory(*rest) for path, *rest in rows if not paths.is_shelved(path)}

    def files_in(
        self, directory: Directory
    ) -> list[tuple[bytes, int, float, float, int, int, str]]:
        """Name, size, modified, changed, id, whether it is indexed, and its problem."""
        query = """SELECT name, size, modified, changed, id, width IS NOT NULL, problem
            FROM files WHERE directory = ?"""
        return self._sql.execute(query, (directory.id,)).fetchall()

    def other_files(self, directory: bytes) -> set[tuple[bytes, int, float]]:
        """Name, size and time of those whose first bytes have shown that they are no media."""
        query = "SELECT name, size, modified FROM other_files WHERE directory = ?"
        return set(self._sql.execute(query, (directory,)))

    def count_present(self, directory: bytes, others: Iterable[bytes]) -> int:
        """Its indexed files, but for those below the `others` that lie inside it."""
        query = f"SELECT path, count(*) FROM {FILES} WHERE {IN_SUBTREE} AND width GROUP BY path"
        counts = self._sql.execute(query, paths.subtree(directory))
        inner = tuple(path for path in others if not directory.startswith(path))
        return sum(count for path, count in counts if paths.is_online(path, inner))

    # What the walk finds.

    def note(self, fresh: Sequence[FreshFile], stale: Sequence[tuple[int, bool]]) -> None:
        """`stale` holds ids, each with whether a file still lies at its path."""
        if fresh or stale:
            rows = [(path, *stamp, known) for path, stamp, known in fresh]
            with self._sql:
                self._sql.execute("BEGIN")
                self._sql.executemany("REPLACE INTO fresh VALUES (?, ?, ?, ?, ?, ?, NULL)", rows)
                self._sql.executemany("REPLACE INTO stale VALUES (?, ?)", stale)

    def miss_nothing(self) -> None:
        self._sql.execute("DELETE FROM stale WHERE NOT replaced")

    # Recognising fresh files.

    def gather_candidates(self) -> None:
        """The stale entries, and those that vanished earlier."""
        self._sql.execute(
            f"""INSERT INTO candidates SELECT {_ENTRY} FROM stale CROSS JOIN {FILES}
            WHERE files.id = stale.id AND fingerprint IS NOT NULL"""
        )
        self._sql.execute(
            f"""REPLACE INTO candidates SELECT {_ENTRY} FROM directories CROSS JOIN files
            WHERE directory = directories.id AND substr(path, -3) = ?
            AND EXISTS (SELECT 1 FROM fresh)""",
            (paths.SHELF_ENDING,),
        )

    def entries_with_fresh_inodes(self) -> list[Entry]:
        found = self._sql.execute(
            f"""SELECT {_ENTRY} FROM fresh CROSS JOIN {FILES} WHERE files.inode = fresh.inode
            AND files.size = fresh.size AND fresh.inode AND fingerprint IS NOT NULL
            AND files.id NOT IN (SELECT id FROM candidates)"""
        )
        return list(map(_entry, found))

    def add_candidates(self, entries: Iterable[Entry]) -> None:
        rows = [(id, path, *stamp, fingerprint) for id, path, stamp, fingerprint in entries]
        self._sql.executemany("REPLACE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def suspects(self) -> tuple[int, Iterator[FreshFile]]:
        """The fresh files that have a candidate's size, and their number.

        Those at known paths come first, so that among copies each keeps its own entry.
        """
        return self._paged(
            "suspects", "size IN (SELECT size FROM candidates) ORDER BY known IS NULL"
        )

    def candidate_by_stamp(self, stamp: Stamp) -> Entry | None:
        query = """SELECT * FROM candidates INDEXED BY candidates_by_inode
            WHERE size = ? AND modified = ? AND changed = ? AND inode = ? AND inode"""
        return next(map(_entry, self._sql.execute(query, stamp).fetchall()), None)

    def candidate_by_content(self, file: FreshFile, fingerprint: bytes) -> Entry | None:
        """One whose fingerprint agrees as far as it goes; the one at the file's path, if it can."""
        query = f"""SELECT * FROM candidates WHERE size = ?
            AND substr(fingerprint, 1, {SHORT_BYTES}) = ?
            AND fingerprint = substr(?, 1, length(fingerprint))"""
        content = file.stamp.size, fingerprint[:SHORT_BYTES], fingerprint
        shelved = paths.shelved_file(file.path)
        here = (*content, file.path, shelved, paths.shelved_file(shelved))
        row = self._sql.execute(f"{query} AND path IN (?, ?, ?)", here).fetchone()
        row = row or self._sql.execute(query, content).fetchone()
        return _entry(row) if row else None

    def pair(self, file: FreshFile, twin: Entry) -> None:
        self._sql.execute("UPDATE fresh SET twin = ? WHERE path = ?", (twin.id, file.path))
        self.rule_out(twin)

    def rule_out(self, candidate: Entry) -> None:
        self._sql.execute("DELETE FROM candidates WHERE id = ?", (candidate.id,))

    def losses(self) -> list[Loss]:
        found = self._sql.execute(
            f"""SELECT files.id, CAST(directories.path || name AS BLOB),
                fingerprint IS NOT NULL, replaced, replaced AND twin IS NULL,
                fresh.inode IS files.inode,
                fresh.modified < files.changed AND fresh.modified != files.modified
            FROM stale CROSS JOIN {FILES}
            LEFT JOIN fresh ON fresh.path = CAST(directories.path || name AS BLOB)
            WHERE files.id = stale.id
            AND files.id NOT IN (SELECT twin FROM fresh WHERE twin)"""
        )
        return [Loss(*row) for row in found]

    # Settling. These belong inside one of the writer's transactions.

    def shelve(self, losses: Iterable[Loss]) -> None:
        """Keep the entries, as offline, in a directory that no walk comes to."""
        taken = "SELECT 1 FROM files WHERE directory = ? AND name = ?"
        for loss in losses:
            directory, name = paths.split(loss.path)
            while True:  # Each drive that had a file of this name gets a shelf of its own.
                directory += paths.SHELF
                shelf = self._writer.directory_id(directory)
                if not self._sql.execute(taken, (shelf, name)).fetchone():
                    break
            self._sql.execute("UPDATE files SET directory = ? WHERE id = ?", (shelf, loss.id))
            self._sql.execute("UPDATE fresh SET known = NULL WHERE path = ?", (loss.path,))

    def move_twins(self) -> None:
        """Afterwards `fresh` holds only the files that have to be read."""
        sql = self._sql
        # All leave their places before any takes a new one, as two files may have swapped names.
        sql.execute("UPDATE files SET directory = NULL WHERE id IN (SELECT twin FROM fresh)")
        query = "SELECT twin, path, size, modified, changed, inode FROM fresh WHERE twin"
        for twin, path, *stamp in sql.execute(query):
            directory, name = paths.split(path)
            sql.execute(
                """UPDATE files SET directory = ?, name = ?, size = ?, modified = ?, changed = ?,
                inode = ?, problem = NULL WHERE id = ?""",
                (self._writer.directory_id(directory), name, *stamp, twin),
            )
        sql.execute("UPDATE fresh SET known = NULL WHERE known IN (SELECT twin FROM fresh)")
        sql.execute("DELETE FROM fresh WHERE twin")

    def holds_files(self, directory: bytes) -> bool:
        query = f"SELECT 1 FROM {FILES} WHERE {IN_SUBTREE}"
        return bool(self._sql.execute(query, paths.subtree(directory)).fetchone())

    def describe_directories(
        self, gone: Iterable[int], descriptions: Mapping[bytes, tuple[str | None, str | None]]
    ) -> None:
        """Each description is how the directory is attached, and its problem."""
        is_empty = "NOT EXISTS (SELECT 1 FROM files WHERE directory = directories.id)"
        delete = f"DELETE FROM directories WHERE {is_empty} AND"
        self._sql.executemany(f"{delete} id = ?", [(id,) for id in gone])
        self._sql.execute(f"{delete} substr(path, -3) = ?", (paths.SHELF_ENDING,))
        for path, description in descriptions.items():
            self._sql.execute(
                "UPDATE directories SET attached = ?, problem = ? WHERE id = ?",
                (*description, self._writer.directory_id(path)),
            )

    def set_other_files(self, directory: bytes, files: Iterable[tuple[bytes, int, float]]) -> None:
        self._sql.execute("DELETE FROM other_files WHERE directory = ?", (directory,))
        rows = [(directory, *file) for file in files]
        self._sql.executemany("INSERT INTO other_files VALUES (?, ?, ?, ?)", rows)

    def to_read(self, only: Iterable[bytes] | None) -> tuple[int, Iterator[FreshFile]]:
        """The fresh files, newest first, and their number."""
        wanted = None if only is None else set(only)
        self._sql.create_function("is_wanted", 1, lambda path: wanted is None or path in wanted)
        return self._paged("to_read", "is_wanted(path) ORDER BY modified DESC, path")

    def _paged(self, name: str, choice: str) -> tuple[int, Iterator[FreshFile]]:
        """A page at a time, since a query that stayed open would hold up commits."""
        self._sql.execute(f"CREATE TEMP TABLE {name} AS SELECT * FROM fresh WHERE {choice}")
        (count,) = self._sql.execute(f"SELECT count(*) FROM {name}").fetchone()
        pages = (
            self._sql.execute(
                f"SELECT * FROM {name} WHERE rowid > ? LIMIT ?", (start, _PAGE)
            ).fetchall()
            for start in range(0, count, _PAGE)
        )
        files = (FreshFile(p, Stamp(*s), known) for page in pages for p, *s, known, _ in page)
        return count, files


def _entry(row: Sequence[Any]) -> Entry:
    id, path, *stamp, fingerprint = row
    return Entry(id, path, Stamp(*stamp), fingerprint)
