"""Reading the catalogue. Any thread may call."""

import calendar
import datetime
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..media.fingerprint import SHORT_BYTES
from ..media.volumes import Volume
from ..media.walk import is_present
from ..runtime.arrays import Ids
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from . import coverage, paths
from .database import Reader, connect, format_of, is_damage
from .migration import see_as_format_2
from .records import Item, Skipped, Stamp, StoredEncoding
from .schema import (
    CATALOGUE_FILE,
    FILES,
    FRAME_BITS,
    IN_SUBTREE,
    THUMBNAILS_FILE,
    as_json,
    row_span,
    select_ids,
)
from .shards import Shard

_IN_DIRECTORY = f"(directories.path = ? OR {IN_SUBTREE})"  # Itself, or on one of its shelves.


class ShardList(NamedTuple):
    """The shards and the files to mask in them, as of one commit."""

    generation: int
    shards: list[Shard]
    removed: Ids


class KnownFile(NamedTuple):
    id: int
    path: str
    stamp: Stamp


class Catalogue:
    def __init__(self, library: Path) -> None:
        self.library = library
        self._reader = Reader(library / CATALOGUE_FILE, {1: see_as_format_2})
        self._all = self._reader.all

    def close(self) -> None:
        self._reader.close()

    def connect(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._reader.borrow()

    def generation(self) -> int:
        return int(self._all("SELECT generation FROM state")[0][0])

    def shard_list(self) -> ShardList:
        with self.connect() as connection, connection:
            connection.execute("BEGIN")
            (generation,) = connection.execute("SELECT generation FROM state").fetchone()
            shards = connection.execute("SELECT * FROM shards ORDER BY first_row").fetchall()
            removed = select_ids(connection, "SELECT file AS id FROM removed")
        return ShardList(generation, [Shard(*shard) for shard in shards], removed)

    def encodings(self) -> list[StoredEncoding]:
        """In the order of their lanes, each lane's oldest first."""
        rows = self._all(
            """SELECT encodings.name, view, encodings.folder, encodings.recipe, record
            FROM encodings JOIN views ON views.name = view ORDER BY views.rowid, id"""
        )
        return [StoredEncoding(*row) for row in rows]

    def gaps(self, names: Collection[str], after: int, count: int) -> list[coverage.Gap]:
        with self.connect() as connection:
            return coverage.gaps(connection, names, after, count)

    def count_gaps(self, names: Collection[str]) -> int:
        """Files within reach that lack any of `names`, and have not failed."""
        offline = self.offline_directories()
        with self.connect() as connection:
            return coverage.count_gaps(connection, names, offline)

    def count_lacking(self, encoding: str) -> int:
        """Offline and failed files too."""
        with self.connect() as connection:
            if format_of(connection) == 1:  # It kept no account of that.
                coded, _ = coverage.files_in_shards(connection, self.library, encoding)
                return len(np.setdiff1d(coverage.indexed_files(connection), coded))
        return int(self._all("SELECT count(*) FROM missing WHERE encoding = ?", (encoding,))[0][0])

    def last_file_id(self) -> int:
        return int(self._all("SELECT coalesce(max(id), 0) FROM files")[0][0])

    def folders(self) -> dict[bytes, list[str]]:
        """The folders that the user chose, each with its exclusions."""
        rows = self._all("SELECT path, excludes FROM folders ORDER BY rowid")
        return {path: json.loads(excludes) for path, excludes in rows}

    def attached(self) -> dict[bytes, str]:
        return dict(self._all("SELECT path, attached FROM directories WHERE attached IS NOT NULL"))

    def volumes(self) -> dict[bytes, Volume]:
        """Where each folder, and each mount or link inside one, lay at its last walk."""
        return {path: Volume(*rest) for path, *rest in self._all("SELECT * FROM volumes")}

    def offline_directories(self) -> tuple[bytes, ...]:
        """Folders, and mounts and links inside them, that hold files and cannot be reached now."""
        attached = [
            path
            for path, kind in self.attached().items()
            if kind == "mount" or os.path.islink(os.path.dirname(path))
        ]
        return tuple(
            path
            for path in [*self.folders(), *attached]
            if not is_present(path) and (self.has_files(path) or not os.path.isdir(path))
        )

    def vanished(self, directory: bytes) -> Ids:
        """The files below it that vanished together or with their drive, and count as offline."""
        query = f"""SELECT files.id FROM directories CROSS JOIN files
            WHERE directory = directories.id AND {IN_SUBTREE} AND substr(path, -3) = ?"""
        with self.connect() as connection:
            return select_ids(connection, query, (*paths.subtree(directory), paths.SHELF_ENDING))

    def count_vanished(self) -> dict[bytes, int]:
        """By the innermost folder, for those that have any."""
        query = """SELECT path, count(*) FROM directories CROSS JOIN files
            WHERE directory = directories.id AND substr(path, -3) = ? GROUP BY path"""
        folders, counts = self.folders(), Counter[bytes]()
        for shelf, count in self._all(query, (paths.SHELF_ENDING,)):
            if folder := paths.innermost(folders, shelf):
                counts[folder] += count
        return counts

    def files_without_own_date(
        self, directory: bytes
    ) -> list[tuple[int, bytes, float | None, str | None]]:
        """Id, name, date, and where the date is from."""
        return self._all(
            f"""SELECT files.id, name, taken, source FROM {FILES}
            LEFT JOIN outside_dates ON file = files.id
            WHERE path = ? AND width AND (taken IS NULL OR source IS NOT NULL)""",
            (directory,),
        )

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
        with connect(self.library / CATALOGUE_FILE) as connection, connection:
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
            JOIN directories ON directories.id = directory WHERE files.problem IS NOT NULL
            UNION SELECT path, name, missing.problem FROM missing INDEXED BY failures
            CROSS JOIN files ON files.id = file JOIN directories ON directories.id = directory
            WHERE missing.problem IS NOT NULL"""
        )
        folders = self._all("SELECT path, problem FROM directories WHERE problem IS NOT NULL")
        return sorted(
            [
                Skipped(os.fsdecode(paths.unshelved(path) + name), reason)
                for path, name, reason in files
            ]
            + [Skipped(paths.shown(path), reason) for path, reason in folders]
        )

    def find(self, wanted: Iterable[StrPath]) -> dict[str, KnownFile]:
        """The indexed files among `wanted`, by the path as it was given."""
        found = {}
        query = f"""SELECT files.id, size, modified, changed, inode FROM {FILES}
            WHERE {_IN_DIRECTORY} AND name = ? AND fingerprint IS NOT NULL ORDER BY path"""
        with self.connect() as connection:
            for path in wanted:
                for name in paths.spellings(path):
                    directory, base = paths.split(os.fsencode(name))
                    place = directory, *paths.shelves(directory), base
                    for row in connection.execute(query, place).fetchall()[:1]:
                        found[os.fspath(path)] = KnownFile(row[0], name, Stamp(*row[1:]))
                    if os.fspath(path) in found:
                        break
        return found

    def items(self, rows: Iterable[int], offline: tuple[bytes, ...]) -> list[Item]:
        found = self._all(
            f"""SELECT value, directories.path, name, size, width, height, taken, modified,
                coalesce(substr(fingerprint, 1, {SHORT_BYTES}), x''), seconds, duration, source
            FROM json_each(?) CROSS JOIN files ON files.id = value >> {FRAME_BITS}
            CROSS JOIN directories ON directories.id = directory
            LEFT JOIN frames ON frames.row = value LEFT JOIN outside_dates ON file = files.id""",
            (as_json(rows),),
        )
        return [
            Item(
                row,
                os.fsdecode(paths.unshelved(directory) + name),
                *facts,
                paths.is_online(directory, offline),
            )  # type: ignore[call-arg]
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
            AND directory = (SELECT directory FROM files WHERE id = ?)
            AND id NOT IN (SELECT file FROM outside_dates WHERE file = id AND source = 'name')"""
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
        try:
            with connect(path) as connection:
                return dict(connection.execute(query, (as_json(rows),)))
        except WhyalikeError as error:
            if is_damage(error.__cause__):  # The next index makes them again.
                return {}
            raise

    def newest_first(self) -> Ids:
        """Each indexed file's first row."""
        query = f"""SELECT id << {FRAME_BITS} | (duration IS NOT NULL) AS id FROM files
            WHERE fingerprint IS NOT NULL ORDER BY coalesce(taken, modified) DESC"""
        with self.connect() as connection:
            return select_ids(connection, query)

    def files_in(self, folder: StrPath, *, deep: bool) -> Ids:
        query = f"SELECT files.id FROM {FILES} WHERE {IN_SUBTREE if deep else _IN_DIRECTORY}"
        keys = [os.path.join(os.fsencode(name), b"") for name in paths.spellings(folder)]
        with self.connect() as connection:
            parts = [
                select_ids(connection, query, paths.subtree(k) if deep else [k, *paths.shelves(k)])
                for k in keys
            ]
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
