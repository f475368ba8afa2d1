"""Comparing folders on disk with the catalogue, one directory at a time.

The differences go into two temporary tables, so memory does not grow with the folder:
`fresh`, files on disk that are new or changed, and `stale`, entries that are gone or changed.
"""

import os
from typing import NamedTuple

from ..media.walk import Exclusions, Listing, is_deleted, is_present, walk
from ..runtime.progress import OnProgress, Progress
from ..store import paths
from ..store.records import NO_STAMP, Stamp
from ..store.writer import Writer
from .folders import Target

_TABLES = """
CREATE TEMP TABLE fresh (
    path BLOB PRIMARY KEY, size, modified, changed, inode,
    known INTEGER,  -- The indexed file that was at this path.
    twin INTEGER    -- The indexed file that turns out to have this content.
);
CREATE TEMP TABLE stale (id INTEGER PRIMARY KEY, replaced INTEGER);
"""


class _Directory(NamedTuple):
    id: int
    attached: str | None
    problem: str | None


class Survey:
    def __init__(self, writer: Writer, offline: tuple[bytes, ...], retry: bool) -> None:
        self.unchanged = 0
        self.gone_directories: list[int] = []
        self.redescribed: dict[bytes, tuple[str | None, str | None]] = {}  # Attached, problem.
        self._sql = writer.sql
        self._library = paths.directory_key(writer.library)
        self._offline = offline
        self._retry = retry
        self._roots = {r: Exclusions(r, globs) for r, globs in writer.catalogue.folders().items()}
        self._sql.executescript(_TABLES)

    def look_at(self, target: Target, progress: OnProgress) -> None:
        root, start = target
        if start.startswith(self._offline):
            return
        query = "SELECT path, id, attached, problem FROM directories WHERE path >= ? AND path < ?"
        rows = self._sql.execute(query, paths.subtree(start))
        known = {path: _Directory(*rest) for path, *rest in rows}
        inner = [other for other in self._roots if other != root and other.startswith(root)]
        elsewhere = {*inner, *self._offline, self._library}
        unseen = list(elsewhere)  # What is below these is neither found nor missed.
        task, found = f"Looking through {os.path.basename(paths.shown(start))}", 0
        was_present = is_present(start)
        for listing in walk(start, self._roots[root], elsewhere, list(self._roots.values())):
            directory = known.pop(listing.path, None)
            self._describe(listing, directory, listing.path == start)
            if listing.problem:
                unseen.append(listing.path)
            else:
                self._compare(listing, directory)
            found += len(listing.files)
            progress(Progress(task, found))
        below_unseen = tuple(path for path in unseen if path.startswith(start))
        for path, directory in known.items():
            if not path.startswith(below_unseen):
                self._compare(Listing(path), directory)
                self.gone_directories.append(directory.id)
        if was_present and not is_present(start):  # Unplugged meanwhile: miss nothing.
            self._sql.execute("DELETE FROM stale WHERE NOT replaced")

    def _describe(self, listing: Listing, directory: _Directory | None, is_start: bool) -> None:
        before = (directory.attached, directory.problem) if directory else (None, None)
        now = (before[0] if is_start or listing.problem else listing.attached, listing.problem)
        if now != before:
            self.redescribed[listing.path] = now

    def _compare(self, listing: Listing, directory: _Directory | None) -> None:
        files = dict(listing.files)
        fresh, stale = [], []
        query = """SELECT name, size, modified, changed, id, width IS NOT NULL, problem
            FROM files WHERE directory = ?"""
        entries = self._sql.execute(query, (directory.id,)).fetchall() if directory else []
        for name, size, modified, changed, id, indexed, problem in entries:
            if name not in files:
                if name in listing.in_cloud:
                    self.unchanged += indexed
                else:
                    stale.append((id, False))
                continue
            status = files.pop(name)
            if status is None:
                same = indexed and not is_deleted(listing.path + name)
            else:
                same = (
                    status.st_ctime == changed
                    and status.st_mtime == modified
                    and status.st_size == size
                )
            if same and not (problem and self._retry):
                self.unchanged += indexed
            else:
                stale.append((id, True))
                fresh.append((listing.path + name, *_stamp(status), id if indexed else None))
        fresh += [(listing.path + name, *_stamp(status), None) for name, status in files.items()]
        if fresh or stale:
            with self._sql:
                self._sql.execute("BEGIN")
                self._sql.executemany("REPLACE INTO fresh VALUES (?, ?, ?, ?, ?, ?, NULL)", fresh)
                self._sql.executemany("REPLACE INTO stale VALUES (?, ?)", stale)


def _stamp(status: os.stat_result | None) -> Stamp:
    return Stamp.of(status) if status else NO_STAMP
