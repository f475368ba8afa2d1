"""Reading the catalogue. Any thread may call."""

import calendar
import datetime
import json
import os
import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..runtime.arrays import Ids
from ..runtime.disk import StrPath
from . import paths
from .database import Reader, connect
from .records import Item, Skipped, Stamp
from .schema import CATALOGUE_FILE, FRAME_BITS, THUMBNAILS_FILE, row_span
from .shards import Shard

FILES = "files JOIN directories ON directories.id = files.directory"
IN_SUBTREE = "directories.path >= ? AND directories.path < ?"


class Contents(NamedTuple):
    """The shards and the files to mask in them, as of one commit."""

    generation: int
    shards: list[Shard]
    removed: Ids


class KnownFile(NamedTuple):
    id: int
    path: str
    stamp: Stamp


def select_ids(connection: sqlite3.Connection, query: str, values: Sequence[object] = ()) -> Ids:
    """The `id` column of a query, with no Python object for each one."""
    (text,) = connection.execute(f"SELECT group_concat(id) FROM ({query})", values).fetchone()
    parsed = [np.empty(0, np.int64)]
    for piece in re.finditer(r".{1,4000}\d*,?", text or ""):
        parsed.append(np.fromstring(piece[0].strip(","), np.int64, sep=","))
        time.sleep(0)  # Parsing holds the interpreter, which a window needs to paint.
    return np.concatenate(parsed)


def as_json(ids: Iterable[int]) -> str:
    """For `json_each(?)`, which takes any number of ids as one parameter."""
    return json.dumps([int(id) for id in ids])


class Catalogue:
    def __init__(self, library: Path) -> None:
        self.library = library
        self._reader = Reader(library / CATALOGUE_FILE)
        self._all = self._reader.all

    def close(self) -> None:
        self._reader.close()

    def connect(self) -> AbstractContextManager[sqlite3.Connection]:
        return connect(self.library / CATALOGUE_FILE)

    def generation(self) -> int:
        return int(self._all("SELECT generation FROM state")[0][0])

    def contents(self) -> Contents:
        with self.connect() as connection:
            connection.execute("BEGIN")
            (generation,) = connection.execute("SELECT generation FROM state").fetchone()
            shards = connection.execute("SELECT * FROM shards ORDER BY first_row").fetchall()
            removed = select_ids(connection, "SELECT file AS id FROM removed")
        return Contents(generation, [Shard(*shard) for shard in shards], removed)

    def views(self) -> list[tuple[str, str, str]]:
        """Name, folder and recipe, in the order added."""
        return self._all("SELECT name, folder, recipe FROM views ORDER BY rowid")

    def folders(self) -> dict[bytes, list[str]]:
        """The folders that the user chose, each with its exclusions."""
        rows = self._all("SELECT path, excludes FROM folders ORDER BY rowid")
        return {path: json.loads(excludes) for path, excludes in rows}

    def attached(self) -> dict[bytes, str]:
        return dict(self._all("SELECT path, attached FROM directories WHERE attached IS NOT NULL"))

    def has_files(self, directory: bytes) -> bool:
        query = f"SELECT 1 FROM {FILES} WHERE {IN_SUBTREE} LIMIT 1"
        return bool(self._all(query, paths.subtree(directory)))

    def some_files(self, directory: bytes) -> list[bytes]:
        query = f"SELECT path, name FROM {FILES} WHERE {IN_SUBTREE} ORDER BY random() LIMIT 200"
        return [path + name for path, name in self._all(query, paths.subtree(directory))]

    def is_empty(self) -> bool:
        return not self._all("SELECT 1 FROM files WHERE fingerprint IS NOT NULL LIMIT 1")

    def rows_of(self, file: int) -> list[int]:
        query = "SELECT row FROM frames WHERE row BETWEEN ? AND ? ORDER BY row"
        return [row for (row,) in self._all(query, row_span(file))] or [file << FRAME_BITS]

    def setting(self, key: str, default: Any) -> Any:
        rows = self._all("SELECT json FROM settings WHERE key = ?", (key,))
        return json.loads(rows[0][0]) if rows else default

    def save_setting(self, key: str, value: object) -> None:
        with self.connect() as connection, connection:
            connection.execute("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def counts(self) -> tuple[int, int]:
        """Pictures and videos."""
        ((files, unread, videos),) = self._all(
            """SELECT (SELECT count(*) FROM files),
            (SELECT count(*) FROM files WHERE problem IS NOT NULL AND fingerprint IS NULL),
            (SELECT count(*) FROM files WHERE duration IS NOT NULL)"""
        )
        return files - unread - videos, videos

    def skipped(self) -> list[Skipped]:
        files = self._all(
            """SELECT path, name, files.problem FROM files INDEXED BY skipped
            JOIN directories ON directories.id = directory WHERE files.problem IS NOT NULL"""
        )
        folders = self._all("SELECT path, problem FROM directories WHERE problem IS NOT NULL")
        return sorted(
            [Skipped(os.fsdecode(path + name), reason) for path, name, reason in files]
            + [Skipped(paths.shown(path), reason) for path, reason in folders]
        )

    def find(self, wanted: Iterable[StrPath]) -> dict[str, KnownFile]:
        """The indexed files among `wanted`, by the path as it was given."""
        found = {}
        query = f"""SELECT files.id, size, modified, changed, inode FROM {FILES}
            WHERE path = ? AND name = ? AND fingerprint IS NOT NULL"""
        with self.connect() as connection:
            for path in wanted:
                for name in paths.spellings(path):
                    if row := connection.execute(query, paths.split(os.fsencode(name))).fetchone():
                        found[os.fspath(path)] = KnownFile(row[0], name, Stamp(*row[1:]))
                        break
        return found

    def items(self, rows: Iterable[int], offline: tuple[bytes, ...]) -> list[Item]:
        found = self._all(
            f"""SELECT value, directories.path, name, size, width, height, taken, modified,
                fingerprint, seconds, duration
            FROM json_each(?) CROSS JOIN files ON files.id = value >> {FRAME_BITS}
            CROSS JOIN directories ON directories.id = directory
            LEFT JOIN frames ON frames.row = value""",
            (as_json(rows),),
        )
        return [
            Item(row, os.fsdecode(directory + name), *facts, not directory.startswith(offline))  # type: ignore[call-arg]
            for row, directory, name, *facts in found
        ]

    def namesakes(self, item: Item) -> list[int]:
        """Other files of its name but for the suffix: in its folder, or taken in its second."""
        stem = os.fsencode(os.path.splitext(os.path.basename(item.path))[0])
        named = "id != :file AND name > :low AND name < :high AND fingerprint IS NOT NULL"
        found = self._all(
            f"""SELECT id FROM files WHERE {named}
                AND directory = (SELECT directory FROM files WHERE id = :file)
            UNION SELECT id FROM files INDEXED BY files_by_date WHERE {named} AND taken
                AND coalesce(taken, modified) BETWEEN :taken - 1 AND :taken + 1""",
            {"file": item.file, "low": stem + b".", "high": stem + b"/", "taken": item.taken},
        )
        return [id for (id,) in found]

    def shots_around(self, item: Item, gap_s: float) -> list[int]:
        """It and the files of its folder that follow each other with no longer gap in time."""
        query = """SELECT id, taken FROM files INDEXED BY files_by_date
            WHERE fingerprint IS NOT NULL AND coalesce(taken, modified) BETWEEN ? AND ? AND taken
            AND directory = (SELECT directory FROM files WHERE id = ?)"""
        shots = {item.file: item.taken or 0}
        spans = [(shots[item.file] - gap_s, shots[item.file] + gap_s)]
        while spans:
            first, last = min(shots.values()), max(shots.values())
            for span in spans:
                shots.update(self._all(query, (*span, item.file)))
            start, end = min(shots.values()), max(shots.values())
            spans = [(start - gap_s, start)] * (start < first) + [(end, end + gap_s)] * (end > last)
        return list(shots)

    def thumbnails(self, rows: Iterable[int]) -> dict[int, bytes]:
        path = self.library / THUMBNAILS_FILE
        if not path.exists():
            return {}
        query = "SELECT row, jpeg FROM thumbnails WHERE row IN (SELECT value FROM json_each(?))"
        with connect(path) as connection:
            return dict(connection.execute(query, (as_json(rows),)))

    def newest_first(self) -> Ids:
        """Each indexed file's first row."""
        query = f"""SELECT id << {FRAME_BITS} | (duration IS NOT NULL) AS id FROM files
            WHERE fingerprint IS NOT NULL ORDER BY coalesce(taken, modified) DESC"""
        with self.connect() as connection:
            return select_ids(connection, query)

    def files_in(self, folder: StrPath, *, deep: bool) -> Ids:
        query = f"SELECT files.id FROM {FILES} WHERE {IN_SUBTREE if deep else 'path = ?'}"
        keys = [os.path.join(os.fsencode(name), b"") for name in paths.spellings(folder)]
        with self.connect() as connection:
            parts = [select_ids(connection, query, paths.subtree(k) if deep else [k]) for k in keys]
        return np.concatenate(parts)

    def files_from(self, day: datetime.date) -> Ids:
        """Files dated `day` or later, by the camera's clock or else by this computer's."""
        midnight = calendar.timegm(day.timetuple())
        # Some systems know no local time outside these years.
        nearby = datetime.datetime(min(max(day.year, 1971), 2999), day.month, min(day.day, 28))
        offset = nearby.astimezone().utcoffset() or datetime.timedelta()
        query = "SELECT id FROM files WHERE coalesce(taken, modified + ?) >= ?"
        with self.connect() as connection:
            return select_ids(connection, query, (offset.total_seconds(), midnight))
