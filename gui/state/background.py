"""Slow work runs on threads of its own; its answers come back on the GUI thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from whyalike.engine import Cancelled

from .notices import Notices

Post = Callable[[Callable[[], object]], None]  # Has the GUI thread make a call. Thread-safe.


def ignore(answer: object) -> None:
    """For work that is done for its effect."""


class Background:
    """Threads that stop together. Each purpose has its own, so none queues behind another."""

    def __init__(self, post: Post, notices: Notices) -> None:
        self.notices = notices
        self.stopped = False
        self._post = post
        self._threads: list[TaskThread] = []

    def thread(self, purpose: str) -> TaskThread:
        self._threads.append(TaskThread(purpose, self))
        return self._threads[-1]

    def post(self, call: Callable[[], object]) -> None:
        self._post(lambda: None if self.stopped else call())

    def stop(self) -> None:
        """Start no more work and deliver no more answers."""
        self.stopped = True

    def check(self) -> None:
        """Raise Cancelled after `stop`. Progress callbacks call this to end long work."""
        if self.stopped:
            raise Cancelled

    def join(self) -> None:
        for thread in self._threads:
            thread.join()


class TaskThread:
    """One thread that takes requests in order."""

    def __init__(self, purpose: str, background: Background) -> None:
        self._background = background
        self._executor = ThreadPoolExecutor(1, f"whyalike-{purpose}")
        self._ticket = 0  # Requests made under an earlier number have been cancelled.
        self._open_requests = 0

    @property
    def busy(self) -> bool:
        return self._open_requests > 0

    def submit[Answer](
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
        self._executor.submit(run)

    def cancel(self) -> None:
        """Skip the requests that wait, and drop the answer of the one that runs."""
        self._ticket += 1
        self._open_requests = 0

    def join(self) -> None:
        self._executor.shutdown()
