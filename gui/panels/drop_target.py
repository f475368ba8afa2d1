"""Lets a widget take dropped files and picture data."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from whyalike.engine import WhyalikeError

from ..state.notices import Notices
from ..state.workspace import Source
from . import mime


class DropTarget(QObject):
    """Outlines `widget` while a drag hovers over it."""

    def __init__(
        self, widget: QWidget, notices: Notices, take: Callable[[list[Source]], object]
    ) -> None:
        super().__init__(widget)
        self._widget, self._notices, self._take = widget, notices, take
        self._outline = QWidget(widget)
        self._outline.setProperty("role", "drop")
        self._outline.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._outline.hide()
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def receive(self, data: QMimeData) -> None:
        try:
            self._take(mime.sources(data))
        except WhyalikeError as error:
            self._notices.report(error)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._outline.hide()
        if not isinstance(event, QDropEvent) or not mime.may_hold_pictures(event.mimeData()):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the source delete it.
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self._outline.hide()
            self.receive(event.mimeData())
        else:
            self._outline.setGeometry(self._widget.rect())
            self._outline.raise_()
            self._outline.show()
        return True
