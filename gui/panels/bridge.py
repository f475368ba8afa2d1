"""Joins the Qt-free state to Qt's event loop and to the lives of widgets."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from ..state.events import Args, Emitter


class GuiThreadCaller(QObject):
    """Makes calls on the GUI thread for other threads."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        self._posted.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()


def listen(owner: QObject, emitter: Emitter[Args], listener: Callable[Args, object]) -> None:
    """Call `listener` each time `emitter` emits, for as long as `owner` lives."""
    emitter.connect(listener)
    owner.destroyed.connect(lambda: emitter.disconnect(listener))


def follow(owner: QObject, redraw: Callable[[], object], *emitters: Emitter[...]) -> None:
    """Call `redraw` now, and whenever one of the `emitters` emits."""
    for emitter in emitters:
        listen(owner, emitter, lambda *_: redraw())
    redraw()
