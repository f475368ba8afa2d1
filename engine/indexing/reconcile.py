"""Settling a survey's differences that need no decoding: moves, touched files and deletions."""

import os
import sqlite3
from contextlib import suppress

from ..runtime.errors import UnreadableFile
from ..runtime.progress import OnProgress, Progress
from ..store import paths
from ..store.catalogue import FILES
from ..store.records import Stamp
from ..store.writer import Writer
from .fingerprint import fingerprint
from .report import IndexReport
from .survey import Survey

_CANDIDATES = f"""
CREATE TEMP TABLE candidates AS
    SELECT files.id, CAST(path || name AS BLOB) AS path, size, modified, changed, inode, fingerprint
    FROM stale CROSS JOIN {FILES} WHERE files.id = stale.id AND fingerprint IS NOT NULL;
CREATE UNIQUE INDEX candidates_by_id ON candidates (id);
CREATE INDEX candidates_by_content ON candidates (size, fingerprint, path);
CREATE INDEX candidates_by_inode ON candidates (inode);
"""


def reconcile(writer: Writer, survey: Survey, report: IndexReport, progress: OnProgress) -> None:
    """Afterwards `fresh` holds only the files that have to be read."""
    sql = writer.sql
    sql.executescript(_CANDIDATES)
    _add_renamed_from_outside(sql)
    _find_twins(sql, progress)
    twins = sql.execute("SELECT count(*), total(twin IS known) FROM fresh WHERE twin").fetchone()
    report.moved = twins[0] - int(twins[1])
    report.unchanged = survey.unchanged + int(twins[1])
    # An edited file keeps its old codes until the new ones are there.
    gone = sql.execute(
        f"""SELECT files.id, fingerprint IS NOT NULL FROM stale CROSS JOIN {FILES}
        WHERE files.id = stale.id AND files.id NOT IN (SELECT twin FROM fresh WHERE twin)
        AND NOT (replaced AND (SELECT twin IS NULL FROM fresh
            WHERE fresh.path = CAST(directories.path || name AS BLOB)))"""
    ).fetchall()
    report.removed = sum(indexed for _, indexed in gone)
    if gone or twins[0] or survey.gone_directories or survey.redescribed:
        folders = writer.catalogue.folders()
        with writer.transaction():
            writer.remove([id for id, _ in gone])
            _move_twins(writer)
            _drop_renamed_folders(writer, folders)
            _update_directories(writer, survey)


def _add_renamed_from_outside(sql: sqlite3.Connection) -> None:
    """A file renamed from a folder that was not walked, or is gone, still has its inode."""
    found = sql.execute(
        f"""SELECT files.id, CAST(directories.path || name AS BLOB), files.size, files.modified,
            files.changed, files.inode, fingerprint
        FROM fresh CROSS JOIN {FILES} WHERE files.inode = fresh.inode AND files.size = fresh.size
        AND fresh.inode AND fingerprint IS NOT NULL AND files.id NOT IN (SELECT id FROM stale)"""
    )
    missing = (file for file in found if not os.path.lexists(file[1]))
    with sql:
        sql.execute("BEGIN")
        sql.executemany("REPLACE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?)", missing)


def _find_twins(sql: sqlite3.Connection, progress: OnProgress) -> None:
    """Files at known paths choose first, so that among copies each keeps its own entry."""
    sql.execute(
        """CREATE TEMP TABLE suspects AS SELECT path, size, modified, changed, inode FROM fresh
        WHERE size IN (SELECT size FROM candidates) ORDER BY known IS NULL"""
    )
    (total,) = sql.execute("SELECT count(*) FROM suspects").fetchone()
    for done, (path, *stamp) in enumerate(sql.execute("SELECT * FROM suspects")):
        progress(Progress("Recognising moved files", done, total))
        if twin := _twin(sql, path, Stamp(*stamp)):
            sql.execute("UPDATE fresh SET twin = ? WHERE path = ?", (twin, path))
            sql.execute("DELETE FROM candidates WHERE id = ?", (twin,))


def _twin(sql: sqlite3.Connection, path: bytes, stamp: Stamp) -> int | None:
    # When a directory is renamed its files' stamps stay whole, and none needs reading.
    same_stamp = "size = ? AND modified = ? AND changed = ? AND inode = ? AND inode"
    query = f"SELECT id FROM candidates INDEXED BY candidates_by_inode WHERE {same_stamp}"
    row = sql.execute(query, stamp).fetchone()
    if row is None:
        with suppress(OSError, UnreadableFile):
            content = (stamp.size, fingerprint(path))
            query = "SELECT id FROM candidates WHERE size = ? AND fingerprint = ?"
            row = sql.execute(f"{query} AND path = ?", (*content, path)).fetchone()
            row = row or sql.execute(query, content).fetchone()
    return int(row[0]) if row else None


def _move_twins(writer: Writer) -> None:
    sql = writer.sql
    # All leave their places before any takes a new one, as two files may have swapped names.
    sql.execute("UPDATE files SET directory = NULL WHERE id IN (SELECT twin FROM fresh)")
    query = "SELECT twin, path, size, modified, changed, inode FROM fresh WHERE twin"
    for twin, path, *stamp in sql.execute(query):
        directory, name = paths.split(path)
        sql.execute(
            """UPDATE files SET directory = ?, name = ?, size = ?, modified = ?, changed = ?,
            inode = ?, problem = NULL WHERE id = ?""",
            (writer.directory_id(directory), name, *stamp, twin),
        )
    sql.execute("UPDATE fresh SET known = NULL WHERE known IN (SELECT twin FROM fresh)")
    sql.execute("DELETE FROM fresh WHERE twin")


def _drop_renamed_folders(writer: Writer, folders: dict[bytes, list[str]]) -> None:
    """A folder that was renamed whole has handed over all its files."""
    sql = writer.sql
    holds = f"SELECT 1 FROM {FILES} WHERE directories.path >= ? AND directories.path < ?"
    for root in list(folders):
        if not os.path.isdir(root) and not sql.execute(holds, paths.subtree(root)).fetchone():
            del folders[root]
    writer.set_folders(folders)


def _update_directories(writer: Writer, survey: Survey) -> None:
    writer.sql.executemany(
        """DELETE FROM directories WHERE id = ?
        AND NOT EXISTS (SELECT 1 FROM files WHERE directory = directories.id)""",
        [(id,) for id in survey.gone_directories],
    )
    for path, description in survey.redescribed.items():
        writer.sql.execute(
            "UPDATE directories SET attached = ?, problem = ? WHERE id = ?",
            (*description, writer.directory_id(path)),
        )
