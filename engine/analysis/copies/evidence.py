"""What files are now, on disk, and how two of them are related. Workers do the reading."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...media import holdings
from ...media.file_types import is_video
from ...media.holdings import Holding
from ...media.sidecars import Sidecars
from ...media.walk import is_in_cloud
from ...runtime.errors import Cancelled, WhyalikeError
from ...runtime.workers import WorkerProcess, send
from ...store.records import Item
from .relation import IDENTICAL, Relation

log = logging.getLogger(__name__)

MOST_PIXELS = 120_000_000  # Two such pictures and their resized forms take about 2 GB.
_LIVE_PHOTO_SUFFIXES = (b".mov", b".mp4")
_MOST_REMEMBERED = 500_000


@dataclass(frozen=True, eq=False)
class File:
    """An indexed file as it is now."""

    item: Item
    status: os.stat_result | None  # None while it is offline or in the cloud.

    @classmethod
    def look_at(cls, item: Item) -> File | None:
        """None for one that has been deleted."""
        try:
            status = os.stat(item.path) if item.online else None
        except FileNotFoundError, NotADirectoryError:
            return None
        except OSError:
            status = None
        return cls(item, None if status and is_in_cloud(status) else status)

    @property
    def path(self) -> str:
        return self.item.path

    @cached_property
    def version(self) -> tuple[object, ...]:
        """Changes whenever the content does."""
        status = self.status
        assert status
        return self.path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    @property
    def has_changed(self) -> bool:
        """Since it was indexed."""
        status, item = self.status, self.item
        return bool(status and (status.st_size, status.st_mtime) != (item.size, item.modified))

    @cached_property
    def is_link(self) -> bool:
        return self.status is not None and os.path.islink(self.path)

    @cached_property
    def identities(self) -> list[object]:
        """Two paths that share one of these are one file."""
        if not (status := self.status):
            return []
        return [
            os.path.realpath(self.path),
            *[(status.st_dev, status.st_ino)] * bool(status.st_ino),
        ]

    def may_be(self, other: File) -> bool:
        """Also true for one share that is mounted twice, which has two device numbers."""
        assert self.status and other.status
        is_twice_mounted = self.status.st_dev != other.status.st_dev or not self.status.st_ino
        names = [os.path.basename(file.path).casefold() for file in (self, other)]
        is_indistinct = self.version[2:] == other.version[2:] and names[0] == names[1]
        return any(one in other.identities for one in self.identities) or (
            is_twice_mounted and is_indistinct
        )


class Evidence:
    """Remembers what was read for as long as the files stay the same. Any thread may call."""

    def __init__(self) -> None:
        self.unreadable: set[str] = set()
        self.too_large: set[str] = set()
        self._answers: dict[tuple[object, ...], Any] = {}
        self._directories: dict[bytes, tuple[Sidecars, dict[bytes, bytes]]] = {}

    def start_over(self) -> None:
        """Sidecars come and go without their pictures changing, so none is remembered."""
        self.unreadable, self.too_large, self._directories = set(), set(), {}
        if len(self._answers) > _MOST_REMEMBERED:
            self._answers = {}

    def digest(self, worker: WorkerProcess, file: File) -> str | None:
        return self._read(worker, _digest, file)

    def relation(self, worker: WorkerProcess, first: File, second: File) -> Relation | None:
        """None for different pictures, and where a file cannot be read."""
        if not (first.status and second.status):
            return None
        if first.path > second.path:  # So that one answer serves both orders.
            relation = self.relation(worker, second, first)
            return relation and relation.swapped()
        if first.status.st_size == second.status.st_size:
            digest = self.digest(worker, first)
            if digest and digest == self.digest(worker, second):
                return IDENTICAL
        if large := {f.path for f in (first, second) if f.item.width * f.item.height > MOST_PIXELS}:
            self.too_large |= large
            return None
        return self._read(worker, _compare, first, second)

    def inside(self, worker: WorkerProcess, file: File) -> set[Holding]:
        """What the file's content holds besides the picture."""
        found = self._read(worker, _holdings, file) if file.status else set()
        return {Holding("tags that cannot be read", file.path)} if found is None else found

    def beside(self, file: File) -> set[Holding]:
        """What belongs to the file without being in it."""
        if not file.status:
            return set()
        directory, name = os.path.split(os.fsencode(file.path))
        try:
            sidecars, clips = self._listing(directory)
            companions = dict.fromkeys(sidecars.of(name), "a sidecar")
            if file.item.duration is None and (clip := clips.get(_stem(name))):
                companions[clip] = "a Live Photo's clip"
            return holdings.desktop_tags(file.path) | {
                Holding(what, holdings.digest_of(os.fsdecode(os.path.join(directory, companion))))
                for companion, what in companions.items()
            }
        except OSError, WhyalikeError:
            return {Holding("a sidecar", file.path)}

    def _listing(self, directory: bytes) -> tuple[Sidecars, dict[bytes, bytes]]:
        if directory not in self._directories:
            names = os.listdir(directory)
            clips = {_stem(n): n for n in names if n.lower().endswith(_LIVE_PHOTO_SUFFIXES)}
            self._directories[directory] = Sidecars(names), clips
        return self._directories[directory]

    def _read[T](self, worker: WorkerProcess, function: Callable[..., T], *files: File) -> T | None:
        key = (function, *(file.version for file in files))
        if key not in self._answers:
            try:
                self._answers[key] = worker.call(function, *(file.path for file in files))
            except Cancelled:
                raise
            except WhyalikeError, OSError:
                log.warning("Cannot compare %s", [file.path for file in files], exc_info=True)
                self.unreadable.update(file.path for file in files)
        return self._answers.get(key)


def _stem(name: bytes) -> bytes:
    return os.path.splitext(name)[0].lower()


# What follows runs in a worker.


def _digest(path: str) -> str:
    return holdings.digest_of(path, heartbeat=send)


def _holdings(path: str) -> set[Holding]:
    return holdings.video_holdings(path) if is_video(path) else holdings.picture_holdings(path)


def _compare(first: str, second: str) -> Relation | None:
    if is_video(first) != is_video(second):
        return None
    if is_video(first):
        from .videos import compare_videos

        return compare_videos(first, second)
    from .pictures import compare_pictures

    return compare_pictures(first, second)
