"""Comparing folders on disk with the catalogue, one directory at a time."""

import hashlib
import os
from contextlib import suppress

from ..media.file_types import by_name, holds_media
from ..media.walk import Exclusions, Listing, extension, is_deleted, is_present, walk
from ..runtime.progress import Progress
from ..store import paths
from ..store.changes import Changes, Directory, FreshFile
from ..store.records import NO_STAMP, Stamp
from .dating import SidecarNames
from .folders import Target
from .run import Run


class Survey:
    def __init__(self, changes: Changes, run: Run, retry: bool) -> None:
        self.gone_directories: list[int] = []
        self.descriptions: dict[bytes, tuple[str | None, str | None]] = {}  # Attached, problem.
        self.other_files: dict[bytes, set[tuple[bytes, int, float]]] = {}  # Where they changed.
        self.unreadable: set[bytes] = set()
        self.to_date: dict[bytes, SidecarNames] = {}
        self._changes, self._run, self._report, self._retry = changes, run, run.report, retry
        self._library = paths.directory_key(run.catalogue.library)
        self._offline = run.catalogue.offline_directories()
        self._roots = {r: Exclusions(r, globs) for r, globs in run.catalogue.folders().items()}

    def look_at(self, target: Target) -> None:
        root, start = target
        if start.startswith(self._offline):
            return
        known = self._changes.directories(start)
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
                self.unreadable.add(listing.path)
            else:
                self._compare(listing, directory)
            found += len(listing.files)
            self._run.progress(Progress(task, found))
        below_unseen = tuple(path for path in unseen if path.startswith(start))
        for path, directory in known.items():
            if not path.startswith(below_unseen):
                self._compare(Listing(path), directory)
                self.gone_directories.append(directory.id)
        if was_present and not is_present(start):
            self._changes.miss_nothing()  # The drive went away during the walk.

    def _describe(self, listing: Listing, directory: Directory | None, is_start: bool) -> None:
        before = (directory.attached, directory.problem) if directory else (None, None)
        now = (before[0] if is_start or listing.problem else listing.attached, listing.problem)
        if now != before:
            self.descriptions[listing.path] = now

    def _compare(self, listing: Listing, directory: Directory | None) -> None:
        files, unchanged = dict(listing.files), 0
        fresh, stale = [], []
        entries = self._changes.files_in(directory) if directory else []
        for name, size, modified, changed, id, indexed, problem in entries:
            if name not in files:
                if name in listing.in_cloud:
                    unchanged += indexed
                else:
                    stale.append((id, False))
                continue
            status = files.pop(name)
            if status is None:
                same = bool(indexed) and not is_deleted(listing.path + name)
            else:
                same = (
                    status.st_ctime == changed
                    and status.st_mtime == modified
                    and status.st_size == size
                )
            if same and not (problem and self._retry):
                unchanged += indexed
            else:
                stale.append((id, True))
                fresh.append(
                    FreshFile(listing.path + name, _stamp(status), id if indexed else None)
                )
        others = self._other_files(listing.path, files)
        new = files.keys() - others
        fresh += [FreshFile(listing.path + name, _stamp(files[name]), None) for name in new]
        self._changes.note(fresh, stale)
        self._report.unchanged += unchanged
        for name in (*listing.others, *others):
            self._report.passed_over[extension(name)] += 1
        if fresh or entries:
            versions = ascii(sorted(listing.sidecars.items()))
            digest = hashlib.sha256(versions.encode()).hexdigest()[:16]
            if fresh or (directory and directory.sidecars != digest):
                self.to_date[listing.path] = SidecarNames(list(listing.sidecars), digest)

    def _other_files(self, directory: bytes, new: dict[bytes, os.stat_result | None]) -> set[bytes]:
        """Those of the new files that are no media, though their names left that open.

        The answer is remembered, so that a rescan opens none of them.
        """
        doubtful = {name: status for name, status in new.items() if by_name(name) == "unknown"}
        if not doubtful:
            return set()
        before, now, media = self._changes.other_files(directory), set(), set()
        for name, status in doubtful.items():
            with suppress(OSError):
                if status:
                    version = name, status.st_size, status.st_mtime
                    if version not in before and holds_media(os.fsdecode(directory + name)):
                        media.add(name)
                    else:
                        now.add(version)
        if now != before:
            self.other_files[directory] = now
        return doubtful.keys() - media


def _stamp(status: os.stat_result | None) -> Stamp:
    return Stamp.of(status) if status else NO_STAMP
