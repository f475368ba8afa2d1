"""Pausing and stopping a run from another thread."""

import threading

from ..runtime.errors import Cancelled


class Control:
    def __init__(self) -> None:
        self._going = threading.Event()
        self._going.set()
        self.stopped = False

    @property
    def paused(self) -> bool:
        return not self._going.is_set()

    def pause(self) -> None:
        if not self.stopped:
            self._going.clear()

    def resume(self) -> None:
        self._going.set()

    def stop(self) -> None:
        """The run commits what it has and returns."""
        self.stopped = True
        self._going.set()

    def check(self) -> None:
        """Wait out a pause, and raise Cancelled after a stop."""
        self._going.wait()
        if self.stopped:
            raise Cancelled("Stopped.")

    def wait(self, timeout_s: float) -> bool:
        """Wait for a pause to end. False if it has not."""
        return self._going.wait(timeout_s)
