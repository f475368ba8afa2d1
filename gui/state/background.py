"""Slow work runs on threads of its own; its answers come back on the GUI thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from whyalike.engine import Cancelled

from .notices import Notices

Answer = TypeVar("Answer")
Post = Callable[[Callable[[], object]], None]  # Has the GUI thread make a call. Thread-safe.


def ignore(answer: object) -> None:
    """For work that is done for its effect."""


class Background:
    """Workers that stop together. Each purpose has its own, so none queues behind another."""

    def __init__(self, post: Post, notices: Notices) -> None:
        self.notices = notices
        self.stopped = False
        self._post = post
        self._workers: list[Worker] = []

    def worker(self, purpose: str) -> "Worker":
        self._workers.append(Worker(purpose, self))
        return self._workers[-1]

    def post(self, call: Callable[[], object]) -> None:
        self._post(lambda: None if self.stopped else call())

    def stop(self) -> None:
        """Start no more work and deliver no more answers."""
        self.stopped = True

    def check(self) -> None:
        """For progress callbacks, through which long work learns that it should end."""
        if self.stopped:
            raise Cancelled

    def join(self) -> None:
        for worker in self._workers:
            worker.join()


class Worker:
    """One thread that takes requests in order."""

    def __init__(self, purpose: str, background: Background) -> None:
        self._background = background
        self._thread = ThreadPoolExecutor(1, f"whyalike-{purpose}")
        self._ticket = 0
        self._open_requests = 0

    @property
    def busy(self) -> bool:
        return self._open_requests > 0

    def submit(
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object] = ignore,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        if self._background.stopped:
            return
        ticket = self._ticket

        def deliver(call: Callable[[], object]) -> None:
            if ticket == self._ticket:
                self._open_requests -= 1
                call()

        def run() -> None:
            if ticket != self._ticket or self._background.stopped:
                return
            try:
                call = partial(done, work())
            except Exception as error:
                call = partial(failed or self._background.notices.report, error)
            self._background.post(partial(deliver, call))

        self._open_requests += 1
        self._thread.submit(run)

    def cancel(self) -> None:
        """Skip the requests that wait, and drop the answer of the one that runs."""
        self._ticket += 1
        self._open_requests = 0

    def join(self) -> None:
        self._thread.shutdown()
