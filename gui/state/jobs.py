"""Long tasks that the user starts, watches and may cancel."""

from collections.abc import Callable

from whyalike.engine import Cancelled, OnProgress, Progress

from .background import Answer, Background
from .events import Event
from .indexing import Indexing
from .meter import Meter


class Job:
    def __init__(self, title: str, background: Background) -> None:
        self.title = title
        self.meter = Meter(title)
        self.ended = Event[[]]()
        self.cancelled = False
        self._background = background

    def cancel(self) -> None:
        self.cancelled = True

    def record(self, progress: Progress) -> None:
        self._background.check()
        if self.cancelled:
            raise Cancelled
        self.meter.record(progress)


class Jobs:
    def __init__(self, background: Background, indexing: Indexing) -> None:
        self.started = Event[[Job]]()
        self._indexing = indexing
        self._background = background
        self._worker = background.worker("jobs")

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def run(
        self,
        title: str,
        work: Callable[[OnProgress], Answer],
        done: Callable[[Answer], object],
        writes: bool = False,
        reports_when_cancelled: bool = False,
    ) -> None:
        """A job that `writes` to the library takes indexing's place while it runs."""
        job = Job(title, self._background)

        def succeed(answer: Answer) -> None:
            wanted = reports_when_cancelled or not job.cancelled
            job.ended.emit()
            if wanted:
                done(answer)

        def fail(error: Exception) -> None:
            job.ended.emit()
            self._background.notices.report(error)

        submit = self._indexing.put_first if writes else self._worker.submit
        submit(lambda: work(job.record), succeed, fail)
        self.started.emit(job)
