"""What each file still lacks. With it, the catalogue alone tells what work is left."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Ids
from . import paths
from .records import Stamp
from .schema import FILES, FRAME_BITS, as_json, row_span, select_ids
from .shards import DamagedShard, Shard, read_shard

# A file can lack these as it can lack an encoding. No encoding has such a name.
THUMBNAIL, DATE = "(thumbnail)", "(date)"


class Gap(NamedTuple):
    """An indexed file that lacks something."""

    file: int
    path: bytes
    stamp: Stamp
    lacks: list[str]
    seconds: list[float]  # Of a video's frames.


def gaps(sql: sqlite3.Connection, names: Collection[str], after: int, count: int) -> list[Gap]:
    """The next files after the id `after` that lack any of `names`, and have not failed."""
    found = sql.execute(
        f"""SELECT file, path, name, size, modified, changed, inode, duration,
            group_concat(encoding, '/')
        FROM missing INDEXED BY missing_by_file CROSS JOIN {FILES} WHERE files.id = file
        AND file > ? AND missing.problem IS NULL AND encoding IN ({",".join("?" * len(names))})
        GROUP BY file ORDER BY file LIMIT ?""",
        (after, *names, count),
    ).fetchall()
    frames = "SELECT seconds FROM frames WHERE row BETWEEN ? AND ? ORDER BY row"
    return [
        Gap(
            file,
            directory + name,
            Stamp(*stamp),
            lacks.split("/"),
            [seconds for (seconds,) in sql.execute(frames, row_span(file))] if duration else [],
        )
        for file, directory, name, *stamp, duration, lacks in found
    ]


def count_gaps(sql: sqlite3.Connection, names: Collection[str], offline: Sequence[bytes]) -> int:
    """How many of those files can be reached."""
    by_directory = sql.execute(
        f"""SELECT path, count(DISTINCT file) FROM missing CROSS JOIN {FILES} WHERE files.id = file
        AND missing.problem IS NULL AND encoding IN ({",".join("?" * len(names))})
        GROUP BY directory""",
        tuple(names),
    )
    return sum(count for path, count in by_directory if paths.is_online(path, tuple(offline)))


def files_in_shards(sql: sqlite3.Connection, library: Path, encoding: str) -> tuple[Ids, list[str]]:
    """The files that have the encoding, by reading its shards; and the shards that are damaged."""
    files, damaged = [np.empty(0, np.int64)], []
    for entry in sql.execute("SELECT * FROM shards WHERE encoding = ?", (encoding,)).fetchall():
        damaged.append(entry[0])
        with suppress(DamagedShard):
            files.append(read_shard(library, Shard(*entry))[0] >> FRAME_BITS)
            damaged.pop()
    return np.concatenate(files), damaged


def indexed_files(sql: sqlite3.Connection) -> Ids:
    return select_ids(sql, "SELECT id FROM files WHERE fingerprint IS NOT NULL")


def recount(sql: sqlite3.Connection, library: Path, encoding: str) -> None:
    """Drop the encoding's damaged shards, and note each file that has no code in the others."""
    coded, damaged = files_in_shards(sql, library, encoding)
    sql.executemany("DELETE FROM shards WHERE name = ?", [(name,) for name in damaged])
    is_current = "SELECT 1 FROM encodings JOIN views USING (folder) WHERE encodings.name = ?"
    if sql.execute(is_current, (encoding,)).fetchone():
        note_missing(sql, np.setdiff1d(indexed_files(sql), coded).tolist(), encoding)


def note_missing(sql: sqlite3.Connection, files: Sequence[int], name: str) -> None:
    insert = "INSERT OR IGNORE INTO missing SELECT value, ?, NULL FROM json_each(?)"
    sql.execute(insert, (name, as_json(files)))
