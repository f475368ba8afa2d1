"""Gathering rows into records, and committing those every few seconds."""

import os
import time

from ..store.records import NO_STAMP, Record
from ..store.upkeep import merge_small_shards
from ..store.writer import Writer
from .jobs import Job
from .pool import Event
from .report import IndexReport

COMMIT_EVERY_S = 2.0


class Committer:
    def __init__(self, writer: Writer, report: IndexReport) -> None:
        self.done = 0
        self._writer = writer
        self._report = report
        self._records: list[Record] = []
        self._committed_at = time.monotonic()

    def take(self, event: Event | None) -> None:
        if event and event.row:
            record, row = event.record, event.row
            record.thumbnails.append(row.thumbnail)
            if row.seconds is not None:
                record.seconds.append(row.seconds)
            for view, code in row.arrays.items():
                record.codes.setdefault(view, []).append(code)
        elif event:
            self._finish(event.job, event.record)
        if time.monotonic() - self._committed_at > COMMIT_EVERY_S:
            self.commit()

    def commit(self) -> None:
        records, self._records = self._records, []
        if records:
            self._writer.commit(records)
            merge_small_shards(self._writer)
        self._committed_at = time.monotonic()

    def _finish(self, job: Job, record: Record) -> None:
        self.done += 1
        if record.problem:
            passing = record.stamp == NO_STAMP
            if passing and (job.held or not os.path.lexists(job.path)):
                return  # Out of reach for now, as when a drive is unplugged mid-run.
            # A file keeps its codes through trouble that may pass.
            file = job.file if passing else record.file
            record = Record(record.path, record.stamp, file, record.problem)
        elif job.held and job.held != (record.fingerprint, record.seconds):
            # These codes would not belong with the others. The next run reads the file whole.
            self._writer.distrust(job.file)
            return
        elif job.file is None:
            self._report.added += 1
        else:
            self._report.updated += 1
            if job.held:
                self._report.unchanged = max(0, self._report.unchanged - 1)
        self._records.append(record)
