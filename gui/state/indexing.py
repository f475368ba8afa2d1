"""Everything that writes pictures to the library, one task at a time."""

import logging
import threading
from collections.abc import Callable

from whyalike.engine import (
    Cancelled,
    Device,
    IndexReport,
    Library,
    LibraryBusy,
    Paused,
    Progress,
    best_device,
)

from .background import Background, ignore
from .events import Emitter
from .meter import Meter
from .notices import cause
from .preferences import Preferences
from .wording import counted, file_name

log = logging.getLogger(__name__)

_FIRST_RETRY_S = 2
_LONGEST_RETRY_S = 300
_PAUSE_CHECK_S = 0.05


class Indexing:
    def __init__(self, library: Library, background: Background, preferences: Preferences) -> None:
        self.meter = Meter("Updating the library")
        self.obstacle = ""  # Why the library cannot be kept up to date just now.
        self.device_note = "Looking for a GPU…"
        self.changed = Emitter[[]]()
        self.finished = Emitter[[]]()
        self._library = library
        self._background = background
        self._preferences = preferences
        self._thread = background.thread("indexing")
        self._watcher = background.thread("watching")
        self._stop_watching = threading.Event()
        self._going = threading.Event()  # Clear during a pause.
        self._going.set()
        self._turns = 0  # Grows with each task of the user's, which cuts a run short.
        self._running_turn = 0
        self._rescan_due = False
        self._is_locked_out = False
        self._mentioned: set[object] = set()  # Each rescan would say it again.
        background.thread("device").submit(
            lambda: best_device(lambda _: background.check()), self._note_device
        )

    @property
    def busy(self) -> bool:
        return self._thread.busy

    @property
    def paused(self) -> bool:
        return not self._going.is_set()

    def toggle_pause(self) -> None:
        (self._going.set if self.paused else self._going.clear)()
        self.meter.forget_rate()
        self.changed.emit()

    def use_gpu(self, is_wanted: bool) -> None:
        self._preferences.change(uses_gpu=is_wanted)
        self.put_first(lambda: None)  # A run that is under way starts again on that device.

    def add_folders(self, *folders: str) -> None:
        self.put_first(lambda: self._index(*folders), self._describe_run)

    def retry_skipped(self) -> None:
        self.put_first(lambda: self._index(retry=True))

    def forget(self, folder: str) -> None:
        self.put_first(lambda: self._library.forget(folder))

    def relocate(self, old: str, new: str) -> None:
        self.put_first(lambda: self._library.relocate(old, new), lambda _: self.rescan())

    def forget_vanished(self, folder: str) -> None:
        self.put_first(lambda: self._library.forget_vanished(folder))

    def mention_failures(self, report: IndexReport) -> None:
        if new := [one for one in report.failed if one not in self._mentioned]:
            self._mentioned.update(new)
            self._background.notices.warn(
                f"Failed on {counted(len(new), 'file')}, such as {file_name(new[0].path)}: "
                f"{new[0].reason}. The log has the details, and the next check tries again."
            )

    def mention_warning(self, progress: Progress) -> None:
        """From any thread."""

        def mention() -> None:
            self.device_note = progress.warning
            if progress.warning not in self._mentioned:
                self._mentioned.add(progress.warning)
                self._background.notices.warn(progress.warning)

        if progress.warning:
            self._background.post(mention)

    def put_first[Answer](
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object] = ignore,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """The user's task cuts short any run that is under way, which goes on afterwards.

        A pause carries over, and holds back only indexing.
        """
        self._rescan_due |= self.busy
        self._turns += 1
        self._submit(work, done, failed or self._background.notices.report)

    def rescan(self) -> None:
        """Catch up with the folders. The user did not ask, so a failure is only noted quietly."""
        self._rescan_due = self.busy
        if not self.busy:
            self._submit(self._index, self._warn_of_accidents, self._note_obstacle)

    def try_lock_again(self) -> None:
        if self._is_locked_out and not self.busy:
            self.rescan()

    def watch(self) -> None:
        """Rescan whenever something changes in the library's folders."""
        self._watcher.submit(self._keep_watching)

    def stop(self) -> None:
        self._stop_watching.set()

    def _note_device(self, device: Device) -> None:
        self.device_note = f"That is {device.description}."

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

    def _index(self, *folders: str, retry: bool = False) -> IndexReport:
        return self._library.index(
            *folders,
            retry=retry,
            device=self._preferences.device,
            progress=self._record,
            background=True,
            quick_only=True,
        )

    def _record(self, progress: Progress) -> None:
        """Waits out a pause, and stops the run when it has to make way."""
        self.meter.record(progress)
        self.mention_warning(progress)
        while not (self._background.stopped or self._running_turn != self._turns):
            if self._going.wait(_PAUSE_CHECK_S):
                return
        raise Paused

    def _describe_run(self, report: IndexReport) -> None:
        if report.passed_over:
            self._background.notices.tell(report.describe_passed_over())
        self._warn_of_accidents(report)

    def _warn_of_accidents(self, report: IndexReport) -> None:
        for folder, count in report.vanished.items() - self._mentioned:
            self._mentioned.add((folder, count))
            self._background.notices.warn(
                f"{counted(count, 'file')} vanished from {folder}, and now count as offline. "
                "If they are gone for good, say so in File > Folders."
            )
        self.mention_failures(report)

    def _submit[Answer](
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object],
        failed: Callable[[Exception], object],
    ) -> None:
        turn = self._turns

        def run() -> Answer:
            self._running_turn = turn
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
        if isinstance(error, Cancelled):
            return
        self._is_locked_out = isinstance(error, LibraryBusy)
        self.obstacle = cause(error) or ""
        if not self.obstacle:
            self._background.notices.fault(error)

    def _finish(self) -> None:
        if self._rescan_due:
            self.rescan()
        self.changed.emit()
        self.finished.emit()
