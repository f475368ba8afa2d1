"""Many tasks on all cores: a thread for each worker process, and results as they come."""

import os
import queue
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from .errors import Cancelled, WhyalikeError
from .progress import OnProgress, Progress
from .workers import WorkerDied, WorkerProcess

_TICK_S = 0.1
_RESULTS_AHEAD = 256
_WORKER_BYTES = 600 << 20
_MOST_WORKERS = 16
_DONE = object()


def default_worker_count() -> int:
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    room: int = psutil.virtual_memory().available // _WORKER_BYTES
    return max(1, min(cores or 1, room, _MOST_WORKERS))


class Pool:
    """Closing it ends the workers at once, whatever they are doing."""

    def __init__(
        self, count: int | None = None, background: bool = False, watched: bool = True
    ) -> None:
        self._closed = False
        self._tasks: queue.SimpleQueue[Callable[[WorkerProcess], object] | None] = (
            queue.SimpleQueue()
        )
        self._results: queue.Queue[Any] = queue.Queue(_RESULTS_AHEAD)
        count = count or default_worker_count()
        self._workers = [
            WorkerProcess(background=background, watched=watched) for _ in range(count)
        ]
        self._threads = [
            threading.Thread(target=self._serve, args=[worker], name="feeder", daemon=True)
            for worker in self._workers
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for worker in self._workers:
            self._tasks.put(None)
            worker.close()
        for thread in self._threads:
            thread.join()

    def stream[Task, Result](
        self,
        work: Callable[[WorkerProcess, Task, Callable[[Result], None]], None],
        tasks: Iterable[Task],
        ahead: int = 2,
    ) -> Iterator[Result | None]:
        """Whatever `work(worker, task, emit)` emits, and None when nothing comes for a moment.

        `work` runs on the worker's thread. `tasks` is read on this one, `ahead` a worker early.
        """
        waiting, in_flight = iter(tasks), 0
        while True:
            while in_flight < ahead * len(self._workers):
                if (task := next(waiting, None)) is None:
                    break
                self._tasks.put(lambda worker, task=task: work(worker, task, self._emit))  # type: ignore[misc]
                in_flight += 1
            if not in_flight:
                return
            try:
                result = self._results.get(timeout=_TICK_S)
            except queue.Empty:
                result = None
            if isinstance(result, BaseException):
                raise result
            if result is _DONE:
                in_flight -= 1
            else:
                yield result

    def map[Task, Result](
        self,
        work: Callable[[WorkerProcess, Task], Result],
        tasks: Iterable[Task],
        tell: Callable[[int], object],
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with its result, in any order. `tell` often hears how many are done."""
        done = 0

        def answer(
            worker: WorkerProcess, task: Task, emit: Callable[[tuple[Task, Result]], None]
        ) -> None:
            emit((task, work(worker, task)))

        for answered in self.stream(answer, tasks):
            if answered:
                done += 1
                yield answered
            tell(done)

    def _serve(self, worker: WorkerProcess) -> None:
        with suppress(Cancelled):
            while task := self._tasks.get():
                try:
                    task(worker)
                except BaseException as error:
                    self._emit(error)
                self._emit(_DONE)

    def _emit(self, result: object) -> None:
        """A full queue holds the worker back."""
        while not self._closed:
            with suppress(queue.Full):
                return self._results.put(result, timeout=_TICK_S)
        raise Cancelled("Stopped.")


def run_apart[Result](
    function: Callable[..., Result],
    args: Iterable[object],
    progress: OnProgress,
    background: bool = False,
) -> Result:
    """Prepare a model in a process of its own, so that torch's memory is given back afterwards.

    What the function sends goes to `progress`. However it ends, its temporary files go too.
    """
    results: list[Result] = []
    latest = Progress("Preparing a model")

    def call(worker: WorkerProcess, scratch: str, emit: Callable[[Progress], None]) -> None:
        try:
            results.append(worker.call(_in_scratch, scratch, function, *args, on_message=emit))
        except WorkerDied as death:
            cause = "ran out of memory" if death.by_the_system else "crashed: is its file sound?"
            raise WhyalikeError(f"Preparing the model {cause}") from None

    with (
        tempfile.TemporaryDirectory(prefix="whyalike-") as scratch,
        Pool(1, background, watched=False) as pool,
    ):
        for message in pool.stream(call, [scratch]):
            progress(latest := message or latest)
    return results[0]


def _in_scratch[Result](scratch: str, function: Callable[..., Result], *args: object) -> Result:
    tempfile.tempdir = scratch
    return function(*args)
