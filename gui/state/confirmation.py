"""The look at geometry that follows the lanes, and when the fused lane may act on it."""

from collections.abc import Mapping

from whyalike.engine import Cancelled, Progress, Ranking, content_leads

from .background import Background
from .events import Emitter


class Confirmation:
    """Once for each ranking, on a thread of its own, so that no slider waits for it."""

    def __init__(self, background: Background) -> None:
        self.changed = Emitter[[]]()
        self._background = background
        self._thread = background.thread("confirming")
        self._asked: Ranking | None = None
        self._shown: Ranking | None = None
        self._waiting: Ranking | None = None  # Until the pointer has left the lane.
        self._is_pointed_at = False
        self._query_number = 0

    @property
    def busy(self) -> bool:
        return self._thread.busy

    def is_waiting_to_lead(self, file: int) -> bool:
        return self._waiting is not None and file in self._waiting.same_files

    def ranking_for(self, latest: Ranking, weights: Mapping[str, float]) -> Ranking:
        """After a change in the library, the last confirmed one stays until the next is ready."""
        return self._shown if self._shown and _applies(latest, weights) else latest

    def start_over(self) -> None:
        self._thread.cancel()
        self._query_number += 1
        self._asked = self._shown = self._waiting = None

    def follow(self, ranking: Ranking, weights: Mapping[str, float]) -> None:
        if ranking is self._asked or self.busy or not _applies(ranking, weights):
            return
        self._asked, number = ranking, self._query_number

        def stop_if_stale(_: Progress) -> None:
            self._background.check()
            if number != self._query_number:
                raise Cancelled

        self._thread.submit(
            lambda: ranking.confirmed(weights, progress=stop_if_stale), self._arrive
        )

    def point_at_lane(self, is_pointed_at: bool) -> None:
        self._is_pointed_at = is_pointed_at
        if self._waiting and not is_pointed_at:
            self._arrive(self._waiting)

    def _arrive(self, confirmed: Ranking) -> None:
        if self._is_pointed_at and confirmed.is_reordered and not self._shown:
            self._waiting = confirmed
        else:
            self._shown, self._waiting = confirmed if confirmed.is_reordered else None, None
        self.changed.emit()


def _applies(ranking: Ranking, weights: Mapping[str, float]) -> bool:
    return content_leads({view: weights.get(view, 0) for view in ranking.views})
