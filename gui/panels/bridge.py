"""Joins the Qt-free state to Qt's event loop and to the lives of widgets."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from ..state.events import Args, Event


class Courier(QObject):
    """Makes calls on the GUI thread for other threads."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        self._posted.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()


def listen(owner: QObject, event: Event[Args], listener: Callable[Args, object]) -> None:
    """Call `listener` at each `event` for as long as `owner` lives."""
    event.connect(listener)
    owner.destroyed.connect(lambda: event.disconnect(listener))


def follow(owner: QObject, redraw: Callable[[], object], *events: Event[...]) -> None:
    """Call `redraw` now, and at each of the `events`."""
    for event in events:
        listen(owner, event, lambda *_: redraw())
    redraw()
