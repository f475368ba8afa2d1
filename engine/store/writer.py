"""The one writer. A shard is written first, and counts only once the catalogue names it."""

import json
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from ..media.volumes import Volume
from ..runtime.arrays import Codes, Ids
from ..runtime.errors import WhyalikeError
from . import coverage, migration, paths, schema
from .catalogue import Catalogue
from .database import connect, create_database, format_of, is_damage, uri
from .lock import writer_lock
from .records import Record, StoredEncoding
from .schema import FILES, FRAME_BITS, IN_SUBTREE, as_json, row_span, select_ids
from .shards import Shard, write_shard

_Shards = dict[str, tuple[list[int], list[Codes]]]  # Rows and their codes, by encoding.


@contextmanager
def open_writer(catalogue: Catalogue) -> Iterator[Writer]:
    path = catalogue.library / schema.CATALOGUE_FILE
    with writer_lock(catalogue.library), connect(path) as connection:
        writer = Writer(catalogue, connection)
        writer.sweep()
        try:
            yield writer
        finally:
            with suppress(sqlite3.Error):  # The cause of a failure is worth more than this.
                writer.vouch_for_thumbnails()
        writer.sweep()


class Writer:
    """Methods that change the library belong inside `transaction`, unless they say otherwise."""

    def __init__(self, catalogue: Catalogue, connection: sqlite3.Connection) -> None:
        self.catalogue = catalogue
        self.library = catalogue.library
        self.sql = connection
        self.sql.isolation_level = None
        if format_of(connection) == 1:
            migration.migrate(connection, self.library)
        for folder in (schema.SHARDS_FOLDER, schema.VIEWS_FOLDER):
            (self.library / folder).mkdir(0o700, exist_ok=True)
        self._thumbnails = self.library / schema.THUMBNAILS_FILE
        self._attach_thumbnails()
        self.sql.execute("PRAGMA secure_delete = ON")  # A forgotten picture leaves no thumbnail.
        # False after a kill, a restored backup, or any change that was not ours.
        vouched = self.sql.execute("SELECT thumbnails FROM state").fetchone()[0]
        self.trusts_thumbnails = vouched == self._thumbnails_stamp()

    def _attach_thumbnails(self) -> None:
        """Attached, both files commit as one."""
        try:
            with connect(self._thumbnails) as alone:
                alone.execute("SELECT max(row) FROM thumbnails")
        except WhyalikeError as error:
            if self._thumbnails.exists() and not is_damage(error.__cause__):
                raise
            create_database(self._thumbnails, schema.THUMBNAILS)
        self.sql.execute("ATTACH ? AS pictures", (uri(self._thumbnails),))

    def discard_thumbnails(self) -> None:
        """Outside a transaction."""
        self.sql.execute("DETACH pictures")
        self._thumbnails.unlink()
        self._attach_thumbnails()

    def vouch_for_thumbnails(self) -> None:
        if self.trusts_thumbnails:
            update = "UPDATE state SET thumbnails = :now WHERE thumbnails IS NOT :now"
            self.sql.execute(update, {"now": self._thumbnails_stamp()})

    def _thumbnails_stamp(self) -> str:
        status = self._thumbnails.stat()
        return f"{status.st_size} {status.st_mtime_ns}"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside one, read through `sql` only: a large one makes other connections wait."""
        with self.unseen_transaction():
            yield
            self.sql.execute("UPDATE state SET generation = generation + 1")

    @contextmanager
    def unseen_transaction(self) -> Iterator[None]:
        """For notes that only indexing reads, and for which no reader need load anything again."""
        self.sql.execute("BEGIN IMMEDIATE")
        with self.sql:
            yield

    def sweep(self) -> None:
        """Delete what the catalogue does not name: merged shards, and a killed run's drafts."""
        named = {name for (name,) in self.sql.execute("SELECT name FROM shards")}
        shards = (self.library / schema.SHARDS_FOLDER).iterdir()
        for path in [*shards, *self.library.glob("*.draft")]:
            if path.name not in named and path.suffix in (".h5", ".draft"):
                with suppress(OSError):  # On Windows a reader may have it open.
                    path.unlink()
        named = {name for (name,) in self.sql.execute("SELECT folder FROM encodings")}
        for path in (self.library / schema.VIEWS_FOLDER).iterdir():
            if path.name not in named:
                shutil.rmtree(path, ignore_errors=True)

    # Files and their codes.

    def commit(self, records: Sequence[Record]) -> None:
        """Store what was read, in place of whatever was known under the same paths.

        It is a transaction of its own.
        """
        shards: _Shards = defaultdict(lambda: ([], []))
        lacking = defaultdict(list)
        with self.transaction():
            current = "SELECT encodings.name FROM encodings JOIN views USING (folder)"
            wanted = [name for (name,) in self.sql.execute(current)]
            directories: dict[bytes, int] = {}
            for record in records:
                directory, name = paths.split(record.path)
                if directory not in directories:
                    directories[directory] = self.directory_id(directory)
                file = self._store(record, directories[directory], name)
                self._add_rows(file, record, shards)
                for encoding in wanted if record.facts else ():
                    if encoding not in record.codes:
                        lacking[encoding].append(file)
            for encoding, files in lacking.items():
                coverage.note_missing(self.sql, files, encoding)
            self._add_shards(shards)

    def _store(self, record: Record, directory: int, name: bytes) -> int:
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
        if record.seconds:
            frames = zip(_rows(file, record), record.seconds, strict=True)
            self.sql.executemany("INSERT INTO frames VALUES (?, ?)", frames)
        return file

    def fill(self, records: Mapping[int, Record]) -> None:
        """Give files what they lack, or note why it cannot be made.

        What is no longer lacking is dropped: another writer may have had a turn since it was read.
        """
        shards: _Shards = defaultdict(lambda: ([], []))
        for file, record in records.items():
            given = [*record.codes, *[coverage.THUMBNAIL] * bool(record.thumbnails)]
            delete = "DELETE FROM missing WHERE file = ? AND encoding = ?"
            lacked = {name for name in given if self.sql.execute(delete, (file, name)).rowcount}
            record.codes = {name: record.codes[name] for name in lacked & record.codes.keys()}
            record.thumbnails *= coverage.THUMBNAIL in lacked
            self._add_rows(file, record, shards)
            if record.problem:
                update = "UPDATE missing SET problem = ? WHERE file = ?"
                self.sql.execute(update, (record.problem, file))
        self._add_shards(shards)

    def _add_rows(self, file: int, record: Record, shards: _Shards) -> None:
        rows = _rows(file, record)
        thumbnails = zip(rows, record.thumbnails, strict=False)
        self.sql.executemany("REPLACE INTO thumbnails VALUES (?, ?)", thumbnails)
        for encoding, codes in record.codes.items():
            shards[encoding][0].extend(rows)
            shards[encoding][1].extend(codes)

    def _add_shards(self, shards: _Shards) -> None:
        for encoding, (rows, codes) in shards.items():
            self.add_shard(encoding, np.array(rows, np.int64), np.array(codes))

    def note_problem(self, file: int, problem: str) -> None:
        """The file keeps its codes through trouble that may pass."""
        self.sql.execute("UPDATE files SET problem = ? WHERE id = ?", (problem, file))

    def forgive_failures(self) -> None:
        self.sql.execute("UPDATE missing SET problem = NULL WHERE problem IS NOT NULL")

    def mark_for_reread(self, file: int) -> None:
        """Have a file read again whole. Until then its codes are still searched."""
        self.sql.execute("UPDATE files SET changed = 0, fingerprint = x'' WHERE id = ?", (file,))

    def remove(self, files: Sequence[int]) -> None:
        """Take files out. Their codes stay in the shards, masked, until the next merge."""
        if not files:
            return
        listed, ids = "IN (SELECT value FROM json_each(?))", (as_json(files),)
        self.sql.execute(
            f"INSERT INTO removed SELECT id FROM files WHERE id {listed} AND width", ids
        )
        self.sql.execute(f"DELETE FROM files WHERE id {listed}", ids)
        for table in ("missing", "outside_dates"):
            self.sql.execute(f"DELETE FROM {table} WHERE file {listed}", ids)
        spans = [row_span(file) for file in files]
        for table in ("frames", "thumbnails"):
            self.sql.executemany(f"DELETE FROM {table} WHERE row BETWEEN ? AND ?", spans)

    def add_shard(self, encoding: str, rows: Ids, codes: Codes) -> None:
        query = "SELECT view, recipe FROM encodings WHERE name = ?"
        lane, recipe = self.sql.execute(query, (encoding,)).fetchone()
        shard = write_shard(self.library, lane, encoding, recipe, rows, codes)
        self.sql.execute("INSERT INTO shards VALUES (?, ?, ?, ?, ?, ?)", shard)

    def drop_shards(self, shards: Iterable[Shard]) -> None:
        self.sql.executemany("DELETE FROM shards WHERE name = ?", [(s.name,) for s in shards])

    # Capture dates.

    def set_dates_from_files(self, dates: Mapping[int, float | None]) -> None:
        """What a second look at their headers found. None changes nothing."""
        for file, taken in dates.items():
            delete = "DELETE FROM missing WHERE file = ? AND encoding = ?"
            self.sql.execute(delete, (file, coverage.DATE))
            if taken is not None:
                self.set_date(file, taken, None)

    def set_date(self, file: int, taken: float | None, source: str | None) -> None:
        """`source` is "sidecar" or "name", or None for the file itself."""
        self.sql.execute("UPDATE files SET taken = ? WHERE id = ?", (taken, file))
        self.sql.execute("DELETE FROM outside_dates WHERE file = ?", (file,))
        if source:
            self.sql.execute("INSERT INTO outside_dates VALUES (?, ?)", (file, source))

    def set_sidecars(self, digests: Mapping[bytes, str | None]) -> None:
        """By directory. None says that its files' dates have to be worked out again."""
        update = "UPDATE directories SET sidecars = ? WHERE path = ?"
        self.sql.executemany(update, [(digest, path) for path, digest in digests.items()])

    # Lanes and their encodings.

    def add_encoding(self, encoding: StoredEncoding) -> None:
        """It becomes its lane's current one. Older ones keep their codes, and get no more."""
        name, lane, folder, recipe, _ = encoding
        older = "SELECT name FROM encodings WHERE view = ?"
        self.sql.execute(f"DELETE FROM missing WHERE encoding IN ({older})", (lane,))
        self.sql.execute("INSERT INTO encodings VALUES (NULL, ?, ?, ?, ?, ?)", encoding)
        self.sql.execute(
            """INSERT INTO views VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET folder = excluded.folder, recipe = excluded.recipe""",
            (lane, folder, recipe),
        )
        coverage.note_missing(self.sql, coverage.indexed_files(self.sql).tolist(), name)

    def set_record(self, encoding: str, record: str) -> None:
        self.sql.execute("UPDATE encodings SET record = ? WHERE name = ?", (record, encoding))

    def drop_encoding(self, name: str) -> None:
        for table in ("shards", "missing"):
            self.sql.execute(f"DELETE FROM {table} WHERE encoding = ?", (name,))
        self.sql.execute("DELETE FROM encodings WHERE name = ?", (name,))
        self.sql.execute("DELETE FROM views WHERE name NOT IN (SELECT view FROM encodings)")

    # Folders.

    def directory_id(self, path: bytes) -> int:
        row = self.sql.execute("SELECT id FROM directories WHERE path = ?", (path,)).fetchone()
        insert = "INSERT INTO directories (path) VALUES (?) RETURNING id"
        return int((row or self.sql.execute(insert, (path,)).fetchall()[0])[0])

    def set_folders(self, folders: dict[bytes, list[str]]) -> None:
        self.sql.execute("DELETE FROM folders")
        rows = [(path, json.dumps(excludes)) for path, excludes in folders.items()]
        self.sql.executemany("INSERT INTO folders VALUES (?, ?)", rows)

    def set_volumes(self, volumes: Mapping[bytes, Volume]) -> None:
        rows = [(path, *volume) for path, volume in volumes.items()]
        self.sql.executemany("REPLACE INTO volumes VALUES (?, ?, ?)", rows)

    def remove_subtree(self, directory: bytes) -> None:
        bounds = paths.subtree(directory)
        query = f"SELECT files.id FROM {FILES} WHERE {IN_SUBTREE}"
        self.remove(select_ids(self.sql, query, bounds).tolist())
        self.sql.execute("DELETE FROM directories WHERE path >= ? AND path < ?", bounds)
        self._forget_notes(directory)

    def move_subtree(self, old: bytes, new: bytes) -> None:
        """Rename directories. The library must know no file below `new`."""
        inside = "FROM directories WHERE path >= ? AND path < ?"
        self.sql.execute(f"DELETE {inside}", paths.subtree(new))
        found = self.sql.execute(f"SELECT id, path {inside}", paths.subtree(old))
        renamed = [(new + path[len(old) :], id) for id, path in found]
        self.sql.executemany("UPDATE directories SET path = ? WHERE id = ?", renamed)
        self._forget_notes(old)

    def _forget_notes(self, directory: bytes) -> None:
        for table, path in (("volumes", "path"), ("other_files", "directory")):
            delete = f"DELETE FROM {table} WHERE {path} >= ? AND {path} < ?"
            self.sql.execute(delete, paths.subtree(directory))


def _rows(file: int, record: Record) -> list[int]:
    frames = range(1, len(record.seconds) + 1) if record.seconds else [0]
    return [file << FRAME_BITS | frame for frame in frames]
