"""One run of indexing, from the walk to the last commit."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from ..encodings import Encoder, View
from ..runtime.disk import StrPath
from ..runtime.errors import Cancelled
from ..runtime.pool import default_worker_count
from ..runtime.progress import OnProgress, Progress
from ..store import paths
from ..store.upkeep import purge_removed
from ..store.writer import Writer
from .batching import encode_in_batches
from .committing import Committer
from .control import Control
from .folders import add_folders, offline_directories
from .jobs import Jobs
from .pool import Pool
from .reconcile import reconcile
from .report import IndexReport
from .survey import Survey
from .view_set import make_ready


@dataclass
class Run:
    writer: Writer
    views: Mapping[str, View]
    device: str
    workers: int | None
    background: bool
    control: Control
    progress: OnProgress

    def index(
        self,
        folders: Sequence[StrPath],
        exclude: Sequence[str],
        retry: bool,
        only: Collection[str] | None,
    ) -> IndexReport:
        report = IndexReport()
        catalogue = self.writer.catalogue
        targets = add_folders(self.writer, folders, exclude)
        starts = tuple(target.start for target in targets)
        offline = offline_directories(catalogue)
        try:
            survey = Survey(self.writer, offline, retry)
            for target in targets:
                survey.look_at(target, self._tell)
            reconcile(self.writer, survey, report, self._tell)
            if jobs := Jobs(self.writer, list(self.views), offline, only):
                names = ", ".join(os.path.basename(paths.shown(start)) for start in starts[:3])
                self._read(jobs, report, f"Indexing {names}{'…' * (len(starts) > 3)}")
            purge_removed(self.writer)
        except Cancelled:
            if not self.control.stopped:
                raise
        report.offline = [paths.shown(path) for path in offline if path.startswith(starts)]
        report.skipped = [
            skipped
            for skipped in catalogue.skipped()
            if (os.fsencode(skipped.path) + paths.SEPARATOR).startswith(starts)
        ]
        return report

    def _read(self, jobs: Jobs, report: IndexReport, task: str) -> None:
        from ..networks.devices import choose_device

        make_ready(self.views.values(), self._tell, self.control)
        gpu = choose_device(self.device)
        count = min(self.workers or default_worker_count(), len(jobs))
        committer = Committer(self.writer, report)
        with closing(Pool(self.views, count, not gpu, self.control, self.background)) as pool:
            events = pool.run(jobs)
            if gpu:
                events = encode_in_batches(events, Encoder(list(self.views.values()), gpu))
            try:
                for event in events:
                    committer.take(event)
                    self.progress(Progress(task, committer.done, len(jobs)))
                    if self.control.paused:
                        committer.commit()
                    self.control.check()
            finally:
                committer.commit()

    def _tell(self, progress: Progress) -> None:
        """Every step that reports progress is also a place to pause or stop."""
        self.progress(progress)
        self.control.check()
