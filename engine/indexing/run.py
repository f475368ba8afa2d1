"""What every pass of indexing works with, and what it reports."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..encodings.encoding import Encoding
from ..encodings.model_files import make_ready
from ..networks import devices
from ..runtime.pool import Pool, default_worker_count
from ..runtime.progress import OnProgress
from ..store import paths
from ..store.catalogue import Catalogue
from ..store.records import Skipped
from .reading import Reading

log = logging.getLogger(__name__)

COMMIT_EVERY_S = 2.0
_KINDS = 8


@dataclass
class IndexReport:
    added: int = 0
    updated: int = 0  # Edited, or given something that they lacked.
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    offline: list[str] = field(default_factory=list)
    # By folder: files that vanished together or with their drive, and so count as offline.
    vanished: dict[str, int] = field(default_factory=dict)
    passed_over: dict[str, int] = field(default_factory=Counter)  # Other files, by extension.
    failed: list[Skipped] = field(default_factory=list)  # By a fault of ours. They are tried again.

    def describe_passed_over(self) -> str:
        counts = Counter(self.passed_over)
        kinds = [f"{n:,} {kind or 'with no extension'}" for kind, n in counts.most_common(_KINDS)]
        more = ", …" * (len(counts) > _KINDS)
        return f"Other files passed over: {counts.total():,} ({', '.join(kinds)}{more})."

    def __str__(self) -> str:
        return (
            f"{self.added:,} added, {self.updated:,} updated, {self.moved:,} moved, "
            f"{self.removed:,} removed, {self.unchanged:,} unchanged, {len(self.skipped):,} skipped"
        )


@dataclass
class Run:
    catalogue: Catalogue
    progress: OnProgress
    device: str = "auto"
    workers: int | None = None
    background: bool = False  # Its workers yield to other programs.
    only: Collection[str] | None = None  # No other file is decoded.
    report: IndexReport = field(default_factory=IndexReport)

    def __post_init__(self) -> None:
        self._last_old_file = self.catalogue.last_file_id()
        self._updated: set[int] = set()
        self._failed: set[bytes] = set()

    @cached_property
    def gpu(self) -> str | None:
        return devices.choose_device(self.device)

    @cached_property
    def wanted_paths(self) -> set[bytes] | None:
        if self.only is None:
            return None
        return {os.fsencode(name) for path in self.only for name in paths.spellings(path)}

    def start_pool(self, encodings: Iterable[Encoding], task_count: int) -> Pool:
        make_ready(encodings, self.progress, self.gpu is not None, self.background)
        return Pool(min(self.workers or default_worker_count(), task_count), self.background)

    def count_as_moved(self, file: int) -> None:
        self._updated.add(file)  # Each file has one place in the report.
        self.report.moved += 1

    def count_as_updated(self, file: int) -> None:
        """Once, and not at all for a file that this run has added."""
        if file <= self._last_old_file and file not in self._updated:
            self._updated.add(file)
            self.report.updated += 1
            self.report.unchanged = max(0, self.report.unchanged - 1)

    def note_faults(self, reading: Reading) -> None:
        path = reading.task.path
        if reading.faults and path not in self._failed:
            self._failed.add(path)
            self.report.failed.append(Skipped(os.fsdecode(path), str(reading.faults[0])))
            for fault in reading.faults:
                log.error("Failed on %r", os.fsdecode(path), exc_info=fault)
