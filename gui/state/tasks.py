"""Long tasks that the user starts, watches and may cancel."""

from collections.abc import Callable

from whyalike.engine import Cancelled, OnProgress, Progress

from .background import Background
from .events import Emitter
from .indexing import Indexing
from .meter import Meter


class UserTask:
    def __init__(self, title: str, background: Background) -> None:
        self.title = title
        self.meter = Meter(title)
        self.ended = Emitter[[]]()
        self.cancelled = False
        self._background = background

    def cancel(self) -> None:
        self.cancelled = True

    def record(self, progress: Progress) -> None:
        self._background.check()
        if self.cancelled:
            raise Cancelled
        self.meter.record(progress)


class UserTasks:
    def __init__(self, background: Background, indexing: Indexing) -> None:
        self.started = Emitter[[UserTask]]()
        self._indexing = indexing
        self._background = background
        self._thread = background.thread("tasks")

    @property
    def busy(self) -> bool:
        return self._thread.busy

    def run[Answer](
        self,
        title: str,
        work: Callable[[OnProgress], Answer],
        done: Callable[[Answer], object],
        writes: bool = False,
        reports_when_cancelled: bool = False,
    ) -> None:
        """A task that `writes` to the library takes indexing's place while it runs."""
        task = UserTask(title, self._background)

        def start() -> Answer:
            task.record(Progress(title))  # It may have been cancelled while it waited its turn.
            return work(task.record)

        def succeed(answer: Answer) -> None:
            wanted = reports_when_cancelled or not task.cancelled
            task.ended.emit()
            if wanted:
                done(answer)

        def fail(error: Exception) -> None:
            task.ended.emit()
            self._background.notices.report(error)

        submit = self._indexing.put_first if writes else self._thread.submit
        submit(start, succeed, fail)
        self.started.emit(task)
