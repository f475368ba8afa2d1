"""Everything that writes pictures to the library, one task at a time."""

import logging
import threading
from collections.abc import Callable

from whyalike.engine import Control, Library, LibraryBusy, Progress

from .background import Answer, Background, ignore
from .events import Emitter
from .meter import Meter
from .notices import cause

log = logging.getLogger(__name__)

_FIRST_RETRY_S = 2
_LONGEST_RETRY_S = 300


class Indexing:
    def __init__(self, library: Library, background: Background) -> None:
        self.meter = Meter("Updating the library")
        self.obstacle = ""  # Why the library cannot be kept up to date just now.
        self.changed = Emitter[[]]()
        self.finished = Emitter[[]]()
        self._library = library
        self._background = background
        self._thread = background.thread("indexing")
        self._watcher = background.thread("watching")
        self._stop_watching = threading.Event()
        self._control = Control()  # Pauses or stops the task that was submitted last.
        self._running = self._control  # That of the running task. Only its thread uses this.
        self._rescan_due = False
        self._is_locked_out = False

    @property
    def busy(self) -> bool:
        return self._thread.busy

    @property
    def paused(self) -> bool:
        return self._control.paused

    def toggle_pause(self) -> None:
        (self._control.resume if self.paused else self._control.pause)()
        self.meter.forget_rate()
        self.changed.emit()

    def add_folders(self, *folders: str) -> None:
        self.put_first(lambda: self._index(*folders))

    def retry_skipped(self) -> None:
        self.put_first(lambda: self._index(retry=True))

    def forget(self, folder: str) -> None:
        self.put_first(lambda: self._library.forget(folder))

    def relocate(self, old: str, new: str) -> None:
        self.put_first(lambda: self._library.relocate(old, new), lambda _: self.rescan())

    def add_view(self, name: str) -> None:
        self.put_first(
            lambda: self._library.add_view(name, progress=self._record), lambda _: self.rescan()
        )

    def put_first(
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object] = ignore,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """The user's task cuts short any run that is under way, which goes on afterwards.

        A pause carries over. It holds back only indexing, as no other task looks at the control.
        """
        self._rescan_due |= self.busy
        cut_short, self._control = self._control, Control()
        if cut_short.paused:
            self._control.pause()
        cut_short.stop()
        self._submit(work, done, failed or self._background.notices.report)

    def rescan(self) -> None:
        """Catch up with the folders. The user did not ask, so a failure is only noted quietly."""
        self._rescan_due = self.busy
        if not self.busy:
            self._submit(self._index, ignore, self._note_obstacle)

    def try_lock_again(self) -> None:
        if self._is_locked_out and not self.busy:
            self.rescan()

    def watch(self) -> None:
        """Rescan whenever something changes in the library's folders."""
        self._watcher.submit(self._keep_watching)

    def stop(self) -> None:
        self._stop_watching.set()
        self._control.stop()

    def _keep_watching(self) -> None:
        wait_s = _FIRST_RETRY_S
        while not self._stop_watching.is_set():
            try:
                for _ in self._library.watch(self._stop_watching):
                    wait_s = _FIRST_RETRY_S
                    self._background.post(self.rescan)
            except Exception:
                if self._stop_watching.is_set():  # The library was closed under the watch.
                    return
                log.exception("Watching the folders failed, and starts again in %d s", wait_s)
                self._stop_watching.wait(wait_s)
                wait_s = min(2 * wait_s, _LONGEST_RETRY_S)
                self._background.post(self.rescan)  # Changes during the wait went unseen.

    def _index(self, *folders: str, retry: bool = False) -> None:
        self._library.index(
            *folders,
            progress=self.meter.record,
            control=self._running,
            background=True,
            retry=retry,
        )

    def _record(self, progress: Progress) -> None:
        self._background.check()
        self.meter.record(progress)

    def _submit(
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object],
        failed: Callable[[Exception], object],
    ) -> None:
        control = self._control

        def run() -> Answer:
            self._running = control
            self.meter.record(Progress("Updating the library"))
            return work()

        def succeed(answer: Answer) -> None:
            self.obstacle, self._is_locked_out = "", False
            done(answer)
            self._finish()

        def fail(error: Exception) -> None:
            failed(error)
            self._finish()

        self._thread.submit(run, succeed, fail)
        self.changed.emit()

    def _note_obstacle(self, error: Exception) -> None:
        self._is_locked_out = isinstance(error, LibraryBusy)
        self.obstacle = cause(error) or ""
        if not self.obstacle:
            self._background.notices.fault(error)

    def _finish(self) -> None:
        if self._rescan_due:
            self.rescan()
        self.changed.emit()
        self.finished.emit()
