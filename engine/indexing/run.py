"""What every pass of indexing works with, and what it reports."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..encodings.encoding import Encoding
from ..encodings.model_files import make_ready
from ..networks import devices
from ..runtime.pool import Pool, default_worker_count
from ..runtime.progress import OnProgress, Progress
from ..store import paths
from ..store.catalogue import Catalogue
from ..store.records import Skipped
from .gpu import Gpu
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
    warnings: list[str] = field(default_factory=list)  # How a GPU gave way, or why it was not used.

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
    on_progress: OnProgress
    device: str = "auto"
    workers: int | None = None
    background: bool = False  # Its workers yield to other programs.
    only: Collection[str] | None = None  # No other file is decoded.
    report: IndexReport = field(default_factory=IndexReport)

    def __post_init__(self) -> None:
        self._last_old_file = self.catalogue.last_file_id()
        self._updated: set[int] = set()
        self._failed: set[bytes] = set()
        self._warnings_told = 0
        self.gpu: Gpu | None = None  # That of the pool at work.

    def progress(self, now: Progress) -> None:
        if untold := self.report.warnings[self._warnings_told :]:
            self._warnings_told += len(untold)
            now = replace(now, warning=" ".join(untold))
        self.on_progress(now)

    @cached_property
    def wanted_paths(self) -> set[bytes] | None:
        if self.only is None:
            return None
        return {os.fsencode(name) for path in self.only for name in paths.spellings(path)}

    @contextmanager
    def start_pool(self, encodings: Sequence[Encoding], task_count: int) -> Iterator[Pool]:
        make_ready(encodings, self.progress, self.background)
        with_networks = [encoding for encoding in encodings if encoding.definition.network]
        with ExitStack() as stack:
            self.gpu = None
            if with_networks and self.device != "cpu" and devices.has_gpu():
                gpu = Gpu(self.device, with_networks, self._warn, self.background)
                self.gpu = stack.enter_context(gpu)
                if gpu.is_required:
                    while wait([gpu.started], timeout=0.1).not_done:
                        self.progress(Progress("Starting the GPU"))
                    gpu.started.result()
            count = min(self.workers or default_worker_count(), task_count)
            yield stack.enter_context(Pool(count, self.background))

    def _warn(self, text: str) -> None:
        if text not in self.report.warnings:
            log.warning("%s", text)
            self.report.warnings.append(text)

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
