"""The one writer. A shard is written first, and counts only once the catalogue names it."""

import json
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from ..runtime.arrays import Codes, Ids
from . import paths, schema
from .catalogue import FILES, IN_SUBTREE, Catalogue, as_json, select_ids
from .database import connect, create_database, uri
from .lock import writer_lock
from .records import Record
from .schema import FRAME_BITS, row_span
from .shards import Shard, write_shard


@contextmanager
def open_writer(catalogue: Catalogue) -> Iterator["Writer"]:
    with writer_lock(catalogue.library), catalogue.connect() as connection:
        writer = Writer(catalogue, connection)
        writer.sweep()
        yield writer
        writer.sweep()


class Writer:
    def __init__(self, catalogue: Catalogue, connection: sqlite3.Connection) -> None:
        self.catalogue = catalogue
        self.library = catalogue.library
        self.sql = connection
        self.sql.isolation_level = None
        for folder in (schema.SHARDS_FOLDER, schema.VIEWS_FOLDER):
            (self.library / folder).mkdir(0o700, exist_ok=True)
        thumbnails = self.library / schema.THUMBNAILS_FILE
        if not thumbnails.exists():
            self.distrust(None)
            create_database(thumbnails, schema.THUMBNAILS)
        with connect(thumbnails) as alone:  # So that an error names the right file.
            alone.execute("SELECT count(*) FROM sqlite_schema")
        # Attached, both files commit as one.
        self.sql.execute("ATTACH ? AS pictures", (uri(thumbnails),))
        self.sql.execute("PRAGMA secure_delete = ON")  # A forgotten picture leaves no thumbnail.

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside one, read through `sql` only: a large one makes other connections wait."""
        self.sql.execute("BEGIN IMMEDIATE")
        with self.sql:
            yield
            self.sql.execute("UPDATE state SET generation = generation + 1")

    def sweep(self) -> None:
        """Delete what the catalogue does not name: merged shards, and a killed run's drafts."""
        named = {name for (name,) in self.sql.execute("SELECT name FROM shards")}
        shards = (self.library / schema.SHARDS_FOLDER).iterdir()
        for path in [*shards, *self.library.glob("*.draft")]:
            if path.name not in named and path.suffix in (".h5", ".draft"):
                with suppress(OSError):  # On Windows a reader may have it open.
                    path.unlink()
        named = {name for (name,) in self.sql.execute("SELECT folder FROM views")}
        for path in (self.library / schema.VIEWS_FOLDER).iterdir():
            if path.name not in named:
                shutil.rmtree(path, ignore_errors=True)

    def commit(self, records: Sequence[Record]) -> None:
        """Store what was read, in place of whatever was known under the same paths."""
        rows: dict[str, list[int]] = defaultdict(list)
        codes: dict[str, list[Codes]] = defaultdict(list)
        with self.transaction():
            directories: dict[bytes, int] = {}
            for record in records:
                directory, name = paths.split(record.path)
                if directory not in directories:
                    directories[directory] = self.directory_id(directory)
                file_rows = self._store(record, directories[directory], name)
                for view, view_codes in record.codes.items():
                    rows[view] += file_rows
                    codes[view] += view_codes
            for view in rows:
                self.add_shard(view, np.array(rows[view], np.int64), np.array(codes[view]))

    def _store(self, record: Record, directory: int, name: bytes) -> list[int]:
        if record.file is not None:
            problem = (record.problem, record.file)
            self.sql.execute("UPDATE files SET problem = ? WHERE id = ?", problem)
            return _rows(record.file, record)
        place = (directory, name)
        old = self.sql.execute("SELECT id FROM files WHERE directory = ? AND name = ?", place)
        self.remove([id for (id,) in old])
        facts = record.facts
        known = (facts.width, facts.height, facts.taken, facts.duration) if facts else (None,) * 4
        file = self.sql.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, *record.stamp, record.fingerprint, *known, record.problem),
        ).lastrowid
        assert file is not None
        rows = _rows(file, record)
        thumbnails = zip(rows, record.thumbnails, strict=False)
        self.sql.executemany("REPLACE INTO thumbnails VALUES (?, ?)", thumbnails)
        if record.seconds:
            frames = zip(rows, record.seconds, strict=True)
            self.sql.executemany("INSERT INTO frames VALUES (?, ?)", frames)
        return rows

    def distrust(self, file: int | None) -> None:
        """Have a file, or all, read again whole. Until then its codes are still searched."""
        query = "UPDATE files SET changed = 0, fingerprint = x'' WHERE width"
        self.sql.execute(f"{query} AND id = coalesce(?, id)", (file,))

    def directory_id(self, path: bytes) -> int:
        row = self.sql.execute("SELECT id FROM directories WHERE path = ?", (path,)).fetchone()
        insert = "INSERT INTO directories (path) VALUES (?) RETURNING id"
        return int((row or self.sql.execute(insert, (path,)).fetchall()[0])[0])

    def remove(self, files: Sequence[int]) -> None:
        """Take files out. Their codes stay in the shards, masked, until the next merge."""
        if not files:
            return
        listed = "id IN (SELECT value FROM json_each(?))"
        ids = (as_json(files),)
        self.sql.execute(f"INSERT INTO removed SELECT id FROM files WHERE {listed} AND width", ids)
        self.sql.execute(f"DELETE FROM files WHERE {listed}", ids)
        spans = [row_span(file) for file in files]
        for table in ("frames", "thumbnails"):
            self.sql.executemany(f"DELETE FROM {table} WHERE row BETWEEN ? AND ?", spans)

    def add_shard(self, view: str, rows: Ids, codes: Codes) -> None:
        (recipe,) = self.sql.execute("SELECT recipe FROM views WHERE name = ?", (view,)).fetchone()
        shard = write_shard(self.library, view, recipe, rows, codes)
        self.sql.execute("INSERT INTO shards VALUES (?, ?, ?, ?, ?)", shard)

    def drop_shards(self, shards: Iterable[Shard]) -> None:
        self.sql.executemany("DELETE FROM shards WHERE name = ?", [(s.name,) for s in shards])

    def add_view(self, name: str, folder: str, recipe: str) -> None:
        """A view of that name keeps its place in the order, and loses its codes."""
        self.sql.execute("DELETE FROM shards WHERE view = ?", (name,))
        self.sql.execute(
            """INSERT INTO views VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET folder = excluded.folder, recipe = excluded.recipe""",
            (name, folder, recipe),
        )

    def drop_view(self, name: str) -> None:
        self.sql.execute("DELETE FROM shards WHERE view = ?", (name,))
        self.sql.execute("DELETE FROM views WHERE name = ?", (name,))

    def set_folders(self, folders: dict[bytes, list[str]]) -> None:
        self.sql.execute("DELETE FROM folders")
        rows = [(path, json.dumps(excludes)) for path, excludes in folders.items()]
        self.sql.executemany("INSERT INTO folders VALUES (?, ?)", rows)

    def remove_subtree(self, directory: bytes) -> None:
        bounds = paths.subtree(directory)
        query = f"SELECT files.id FROM {FILES} WHERE {IN_SUBTREE}"
        self.remove(select_ids(self.sql, query, bounds).tolist())
        self.sql.execute("DELETE FROM directories WHERE path >= ? AND path < ?", bounds)

    def move_subtree(self, old: bytes, new: bytes) -> None:
        """Rename directories. The library must know no file below `new`."""
        inside = "FROM directories WHERE path >= ? AND path < ?"
        self.sql.execute(f"DELETE {inside}", paths.subtree(new))
        found = self.sql.execute(f"SELECT id, path {inside}", paths.subtree(old))
        renamed = [(new + path[len(old) :], id) for id, path in found]
        self.sql.executemany("UPDATE directories SET path = ? WHERE id = ?", renamed)


def _rows(file: int, record: Record) -> list[int]:
    frames = range(1, len(record.seconds) + 1) if record.seconds else [0]
    return [file << FRAME_BITS | frame for frame in frames]
