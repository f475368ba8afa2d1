"""Progress in words: how far, how fast, how long still."""

import time
from collections import deque
from collections.abc import Callable

from whyalike.engine import Progress, plain

from .wording import file_size, rough_time

_MEMORY_S = 20
_SETTLED_S = 1


class Meter:
    """A task's thread calls `record`, as often as it likes; the GUI thread reads on a timer."""

    def __init__(self, task: str = "", now: Callable[[], float] = time.monotonic) -> None:
        self.progress = Progress(task)
        self._now = now
        self._task = task
        self._readings: deque[tuple[float, int]] = deque()

    def record(self, progress: Progress) -> None:
        self.progress = progress

    @property
    def fraction(self) -> float | None:
        progress = self.progress
        return min(progress.done / progress.total, 1) if progress.total else None

    def forget_rate(self) -> None:
        self._readings.clear()

    def read(self) -> str:
        progress = self.progress
        task = plain(progress.task)
        amount: Callable[[int], str] = file_size if progress.unit == "B" else "{:,}".format
        rate = self._rate(progress)
        if not progress.total:
            return f"{task} {amount(progress.done)}" if progress.done else f"{task}…"
        text = f"{task} {amount(progress.done)}/{amount(progress.total)}"
        if rate <= 0:
            return text
        speed = amount(round(rate)) if rate >= 1 else f"{rate:.1f}"
        return f"{text}, {speed}/s, {rough_time((progress.total - progress.done) / rate)} left"

    def _rate(self, progress: Progress) -> float:
        now = self._now()
        if progress.task != self._task:
            self._task = progress.task
            self.forget_rate()
        if progress.done:  # Waiting for the first picture says nothing about the rest.
            self._readings.append((now, progress.done))
        while len(self._readings) > 2 and now - self._readings[0][0] > _MEMORY_S:
            self._readings.popleft()
        then, done_then = self._readings[0] if self._readings else (now, 0)
        return (progress.done - done_then) / (now - then) if now - then >= _SETTLED_S else 0
