"""The list of files to read: those that are fresh, and those that lack a view."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..store import paths
from ..store.catalogue import FILES, as_json, select_ids
from ..store.records import Stamp
from ..store.schema import row_span
from ..store.upkeep import files_with_codes
from ..store.writer import Writer

_PAGE = 512


class Held(NamedTuple):
    """What the library has of a file that only lacks views."""

    fingerprint: bytes
    seconds: list[float]


class Job(NamedTuple):
    path: bytes
    stamp: Stamp
    views: tuple[str, ...]
    file: int | None  # The indexed file at this path.
    held: Held | None = None


class Jobs:
    """Newest first, a page at a time from a temporary table."""

    def __init__(
        self,
        writer: Writer,
        views: Sequence[str],
        offline: tuple[bytes, ...],
        only: Collection[str] | None,
    ) -> None:
        self._sql = sql = writer.sql
        self._views = tuple(views)
        wanted = {os.fsencode(name) for path in only or () for name in paths.spellings(path)}
        sql.create_function(
            "wanted", 1, lambda p: not p.startswith(offline) and (only is None or p in wanted)
        )
        self._note_lacking(writer)
        sql.execute(
            f"""CREATE TEMP TABLE jobs AS SELECT * FROM (
                SELECT path, size, modified, changed, inode, known,
                    NULL AS fingerprint, NULL AS views FROM fresh
                UNION ALL
                SELECT CAST(path || name AS BLOB), size, modified, changed, inode, files.id,
                    fingerprint, group_concat(view, ' ')
                FROM lacking CROSS JOIN {FILES} WHERE files.id = lacking.file GROUP BY lacking.file
            ) WHERE wanted(path) ORDER BY modified DESC, path"""
        )
        self._count: int = sql.execute("SELECT count(*) FROM jobs").fetchone()[0]

    def _note_lacking(self, writer: Writer) -> None:
        sql = self._sql
        coded = files_with_codes(writer)
        indexed = select_ids(sql, "SELECT id FROM files WHERE fingerprint IS NOT NULL")
        passed_over = select_ids(
            sql,
            """SELECT known AS id FROM fresh WHERE known
            UNION ALL SELECT id FROM files WHERE problem IS NOT NULL""",
        )
        sql.execute("CREATE TEMP TABLE lacking (file INTEGER, view TEXT)")
        for view in self._views:
            lacking = indexed[~np.isin(indexed, np.concatenate([passed_over, *coded[view]]))]
            sql.execute(
                "INSERT INTO lacking SELECT value, ? FROM json_each(?)", (view, as_json(lacking))
            )

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Job]:
        for start in range(0, self._count, _PAGE):
            query = "SELECT * FROM jobs WHERE rowid > ? LIMIT ?"
            for row in self._sql.execute(query, (start, _PAGE)).fetchall():
                path, *stamp, file, fingerprint, views = row
                if views is None:
                    yield Job(path, Stamp(*stamp), self._views, file)
                else:
                    held = Held(fingerprint, self._seconds(file))
                    yield Job(path, Stamp(*stamp), tuple(views.split()), file, held)

    def _seconds(self, file: int) -> list[float]:
        query = "SELECT seconds FROM frames WHERE row BETWEEN ? AND ? ORDER BY row"
        return [seconds for (seconds,) in self._sql.execute(query, row_span(file))]
