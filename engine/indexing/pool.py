"""Reading many files at once: a thread feeds each worker process, and rows come back by job."""

import os
import queue
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ..encodings import View
from ..media.file_types import Facts
from ..runtime.errors import Cancelled, WhyalikeError
from ..runtime.workers import WorkerDied, WorkerProcess
from ..store.records import NO_STAMP, Record
from . import reading
from .control import Control
from .jobs import Job
from .reading import Row

_TICK_S = 0.1
_JOBS_AHEAD = 64  # For each worker: enough to keep it busy while a commit goes to disk.
_ROWS_AHEAD = 256
_WORKER_BYTES = 600 << 20
_MOST_WORKERS = 16


class Event(NamedTuple):
    """One more row of a job, or its end."""

    job: Job
    record: Record  # Where the job's rows belong.
    row: Row | None  # None: the record has its fingerprint and facts, or its problem.


class Pool:
    def __init__(
        self,
        views: Mapping[str, View],
        count: int,
        encodes: bool,
        control: Control,
        background: bool,
    ) -> None:
        self._folders = {name: view.folder for name, view in views.items()}
        self._encodes = encodes
        self._control = control
        self._closed = False
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._events: queue.Queue[Event | BaseException] = queue.Queue(_ROWS_AHEAD)
        self._workers = [WorkerProcess(background=background) for _ in range(count)]
        self._threads = [
            threading.Thread(target=self._feed, args=[worker], name="feeder", daemon=True)
            for worker in self._workers
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closed = True
        for worker in self._workers:
            self._jobs.put(None)
            worker.close()
        for thread in self._threads:
            thread.join()

    def run(self, jobs: Iterable[Job]) -> Iterator[Event | None]:
        """Events as they come, with None whenever nothing has come for a moment."""
        waiting, in_flight = iter(jobs), 0
        while True:
            while in_flight < _JOBS_AHEAD * len(self._workers) and (job := next(waiting, None)):
                self._jobs.put(job)
                in_flight += 1
            if not in_flight:
                return
            try:
                event = self._events.get(timeout=_TICK_S)
            except queue.Empty:
                yield None
                continue
            if isinstance(event, BaseException):
                raise event
            in_flight -= event.row is None
            yield event

    def _feed(self, worker: WorkerProcess) -> None:
        try:
            loaded: set[tuple[str, ...]] = set()
            while job := self._jobs.get():
                if job.views not in loaded:
                    self._load(worker, job.views)
                    loaded.add(job.views)
                self._put(Event(job, self._read(worker, job), None))
        except BaseException as error:
            with suppress(Cancelled):
                self._put(error)

    def _load(self, worker: WorkerProcess, views: Iterable[str]) -> None:
        try:
            worker.call(reading.load_networks, [self._folders[v] for v in views], self._encodes)
        except WorkerDied:
            raise WhyalikeError("A worker process died while loading the networks.") from None

    def _read(self, worker: WorkerProcess, job: Job, second_try: bool = False) -> Record:
        record = Record(job.path, job.stamp, job.file if job.held else None)

        def on_message(row: Row | None) -> None:
            if row:
                self._put(Event(job, record, row))

        try:
            outcome: tuple[bytes, Facts] = worker.call(
                reading.read_file,
                job.path,
                [self._folders[view] for view in job.views],
                self._encodes,
                on_message=on_message,
            )
            record.fingerprint, record.facts = outcome
        except Cancelled:
            raise
        except WorkerDied as death:
            if not (death.is_surely_the_calls_fault or second_try):
                return self._read(worker, job, second_try=True)
            record.problem = str(death)
        except WhyalikeError as error:
            record.problem = str(error)
        except OSError as error:  # Such as a permission: it may pass without the file changing.
            broken_link = isinstance(error, FileNotFoundError) and os.path.islink(job.path)
            record.problem = (
                "a link to a missing file" if broken_link else error.strerror or "error"
            )
            record.stamp = NO_STAMP
        return record

    def _put(self, event: Event | BaseException) -> None:
        """Waits out a pause and a full queue, which in turn holds the worker back."""
        while not self._closed:
            with suppress(queue.Full):
                if self._control.wait(_TICK_S):
                    return self._events.put(event, timeout=_TICK_S)
        raise Cancelled("Stopped.")
