"""Strips above the pictures: the latest message, and the progress of a task."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from whyalike.engine import plain

from ..state.notices import Notices
from ..state.tasks import UserTask
from .bridge import follow, listen
from .widgets import Gauge, IconButton, Line, button, label, row

_MARGINS = (8, 3, 8, 3)
_NEWS_MS = 10_000
_PROGRESS_MS = 200


class NoticeBanner(QFrame):
    """Warnings stay until they are closed or the next query; other news goes by itself."""

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self.setProperty("role", "banner")
        self._sign = IconButton("info", "")
        self._sign.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.message = label(wrap=True)
        self.message.setMinimumWidth(1)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = IconButton("close", "Close the message", notices.dismiss)
        layout = row(self._sign, self.message, close, margins=_MARGINS)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._timer.timeout.connect(notices.dismiss)
        follow(self, self._show, notices.changed)

    def _show(self) -> None:
        text, is_warning = plain(self._notices.text), self._notices.is_warning
        self._sign.show_icon("warning" if is_warning else "info")
        self._sign.setAccessibleName("Warning" if is_warning else "Note")
        self.message.setText(text)
        self.setVisible(bool(text))
        self._timer.stop()
        if text:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
            if not is_warning:
                self._timer.start()


class TaskBanner(QFrame):
    def __init__(self, task: UserTask) -> None:
        super().__init__()
        self._task = task
        self.setProperty("role", "banner")
        self._gauge = Gauge()
        self._text = Line()
        self.cancel = button("Cancel", self._cancel)
        self.setLayout(row(self._gauge, self._text, self.cancel, gap=10, margins=_MARGINS))
        timer = QTimer(self, interval=_PROGRESS_MS)
        timer.timeout.connect(self._show)
        timer.start()
        listen(self, task.ended, self.deleteLater)
        self._show()

    def _cancel(self) -> None:
        self._task.cancel()
        self.hide()

    def _show(self) -> None:
        self._gauge.show_fraction(self._task.meter.fraction)
        self._text.setText(self._task.meter.read())
