"""The slow work that goes on beside everything else: upgrades, and the deep pass."""

from collections.abc import Callable

from whyalike.engine import (
    DEEP_LANE,
    Cancelled,
    DeepCost,
    IndexReport,
    Library,
    Paused,
    Progress,
)

from .background import Background
from .contents import ContentsMonitor
from .events import Emitter
from .indexing import Indexing
from .meter import Meter
from .notices import cause
from .preferences import Preferences
from .wording import file_size, rough_time


def offer_text(cost: DeepCost) -> str:
    download = f"a download of {file_size(cost.download_bytes)}, then " * bool(cost.download_bytes)
    return (
        "A deeper look finds subjects better, and lets you search by words. "
        f"It takes {download}about {rough_time(cost.seconds)} in the background."
    )


class DeepPass:
    """It has a thread of its own, and the engine holds it back whenever another task writes."""

    def __init__(
        self,
        library: Library,
        background: Background,
        indexing: Indexing,
        monitor: ContentsMonitor,
        preferences: Preferences,
    ) -> None:
        self.meter: Meter | None = None  # From the moment that there is work, also while paused.
        self.offer = ""
        self.obstacle = ""
        self.changed = Emitter[[]]()
        self._library, self._background, self._indexing = library, background, indexing
        self._monitor, self._preferences = monitor, preferences
        self._thread = background.thread("filling")
        self._asker = background.thread("deep-cost")
        self._is_due = False
        self._is_cancelled = False
        self._device = preferences.device  # That of the run under way.
        indexing.changed.connect(self._go_on)
        monitor.changed.connect(lambda _: self._consider_offer())

    @property
    def is_on(self) -> bool:
        return self._monitor.contents.info.deep is not None

    @property
    def busy(self) -> bool:
        return self._thread.busy or self._asker.busy

    @property
    def is_downloading(self) -> bool:
        return self.meter is not None and self.meter.progress.unit == "B"

    def ask_cost(self, then: Callable[[DeepCost], object]) -> None:
        self._asker.submit(self._library.deep_cost, then)

    def switch(self, is_on: bool) -> None:
        library = self._library

        def switch() -> None:
            deep = library.info().deep
            library.switch_deep_pass(is_on)
            if not is_on and deep and not deep.done and len(library.views) > 1:
                library.forget_view(DEEP_LANE)  # It would offer words that can find nothing.

        self._is_cancelled, self.obstacle = not is_on, ""
        self.meter = self.meter if is_on else None
        self.decline()
        self._indexing.put_first(switch)

    def decline(self) -> None:
        self.offer = ""
        self.changed.emit()

    def _go_on(self) -> None:
        if self._indexing.busy or self._indexing.paused or self._indexing.obstacle:
            return
        self._is_due = self._thread.busy
        if not self._thread.busy:
            self._is_cancelled, self._device = False, self._preferences.device
            self._thread.submit(
                lambda: self._library.fill_in(self._record, background=True, device=self._device),
                self._end,
                self._fail,
            )

    def _record(self, progress: Progress) -> None:
        self._indexing.mention_warning(progress)
        if self._is_cancelled:
            raise Cancelled
        is_moved = self._device != self._preferences.device
        if self._indexing.paused or self._background.stopped or is_moved:
            raise Paused  # The workers end, and give their memory back.
        if self.meter is None:
            self.meter = Meter()
            self._background.post(self.changed.emit)
        if meter := self.meter:
            meter.record(progress)

    def _end(self, report: IndexReport | None) -> None:
        self.meter = None
        if report:
            self.obstacle = ""
            self._indexing.mention_failures(report)
        if report is None or report.updated:
            self._monitor.refresh()
        self._settle()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Paused):
            self._is_due = True
            self._settle()
            return
        if not isinstance(error, Cancelled):
            # A download that fails would otherwise interrupt the user at each change of a folder.
            if not self.obstacle:
                self._background.notices.report(error)
            self.obstacle = cause(error) or "The deep pass has failed."
        self._end(None)

    def _settle(self) -> None:
        if self._is_due:
            self._go_on()
        self.changed.emit()

    def _consider_offer(self) -> None:
        """Once for each library, when its pictures are all there and the time can be told."""
        contents, offered = self._monitor.contents, self._preferences.offered_deep_pass
        path = str(self._library.path)
        if not (
            contents.is_empty
            or contents.takes_words
            or self._indexing.busy
            or self._indexing.obstacle
            or path in offered
            or path not in self._preferences.recent_libraries  # The samples are never among them.
        ):
            offered.append(path)
            self.ask_cost(self._show_offer)

    def _show_offer(self, cost: DeepCost) -> None:
        self.offer = offer_text(cost)
        self.changed.emit()
