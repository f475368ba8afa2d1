"""How things stand: the status bar, the latest message, and the progress of the user's tasks."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QAction
from PySide6.QtWidgets import QFrame, QStatusBar, QToolButton, QWidget

from whyalike.engine import plain

from ..state import wording
from ..state.deep_pass import DeepPass
from ..state.notices import Notices
from ..state.tasks import UserTask
from ..state.workspace import Workspace
from .bridge import follow, listen
from .widgets import Gauge, IconButton, Line, button, label, row

_MARGINS = (8, 3, 8, 3)
_NEWS_MS = 10_000
_PROGRESS_MS = 200


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self.summary = label()
        self.activity = Line(role="dim")
        self._gauge = Gauge()
        self.pause = self._button(actions["Pause indexing"])
        self.cancel = self._button(actions["Look deeper"])
        self.cancel.setText("Cancel")
        self.offline = self._button(actions["Folders…"])
        self.skipped = self._button(actions["Skipped files…"])
        parts = self.summary, self._gauge, self.pause, self.cancel, self.activity
        inside = QWidget()
        inside.setLayout(row(*parts, self.offline, self.skipped, gap=10, margins=(8, 0, 4, 0)))
        inside.setMinimumHeight(self.pause.sizeHint().height())
        self.addPermanentWidget(inside, 1)

    def refresh(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        meter = workspace.meter if workspace.opening else None
        if session and not meter:
            indexing = session.indexing.meter if session.indexing.busy else None
            meter = session.search.meter or indexing or session.deep_pass.meter
        is_paused = bool(session and session.indexing.paused)
        if is_paused:
            self.activity.setText("Indexing is paused")
        else:
            obstacle = session.indexing.obstacle or session.deep_pass.obstacle if session else ""
            self.activity.setText(meter.read() if meter else plain(obstacle))
        self._gauge.show_fraction(meter.fraction if meter else None)
        self.pause.setVisible(bool(session and session.can_pause))
        self.pause.setText("Resume" if is_paused else "Pause")
        self.cancel.setVisible(bool(session and session.deep_pass.is_downloading))
        self.summary.setText(session.contents.summary if session else "")
        info = session and session.contents.info
        offline = sum(not folder.online for folder in info.folders) if info else 0
        vanished = sum(info.vanished.values()) if info else 0
        self.offline.setVisible(offline + vanished > 0)
        what = wording.counted(offline, "folder") if offline else wording.counted(vanished, "file")
        self.offline.setText(f"{what} offline")
        skipped = len(info.skipped) if info else 0
        self.skipped.setVisible(skipped > 0)
        self.skipped.setText(f"{skipped:,} skipped")

    @staticmethod
    def _button(action: QAction) -> QToolButton:
        made = QToolButton()
        made.clicked.connect(action.trigger)
        return made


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


class OfferBanner(QFrame):
    def __init__(self, deep_pass: DeepPass) -> None:
        super().__init__()
        self._deep_pass = deep_pass
        self.setProperty("role", "banner")
        self.text = label(wrap=True)
        self.text.setMinimumWidth(1)
        self.accept = button("Look deeper", lambda: deep_pass.switch(True))
        self.decline = button("Not now", deep_pass.decline)
        self.decline.setToolTip("It stays on offer in the File menu.")
        layout = row(self.text, self.accept, self.decline, margins=_MARGINS)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        follow(self, self._show, deep_pass.changed)

    def _show(self) -> None:
        self.text.setText(self._deep_pass.offer)
        self.setHidden(not (self._deep_pass.offer and self.parent()))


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
        """The banner stays until the work has really ended."""
        self._task.cancel()
        self.cancel.setEnabled(False)
        self._show()

    def _show(self) -> None:
        self._gauge.show_fraction(self._task.meter.fraction)
        self._text.setText("Stopping…" if self._task.cancelled else self._task.meter.read())
