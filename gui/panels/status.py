"""The status bar: what the library holds, and what indexing is doing."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStatusBar, QToolButton, QWidget

from whyalike.engine import plain

from ..state import wording
from ..state.workspace import Workspace
from .widgets import Gauge, Line, label, row


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self.summary = label()
        self.activity = Line(role="dim")
        self._gauge = Gauge()
        self.pause = self._button(actions["Pause indexing"])
        self.offline = self._button(actions["Folders…"])
        self.skipped = self._button(actions["Skipped files…"])
        parts = self.summary, self._gauge, self.pause, self.activity, self.offline, self.skipped
        inside = QWidget()
        inside.setLayout(row(*parts, gap=10, margins=(8, 0, 4, 0)))
        inside.setMinimumHeight(self.pause.sizeHint().height())
        self.addPermanentWidget(inside, 1)

    def refresh(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        indexing = session.indexing if session and session.indexing.busy else None
        meter = workspace.meter if workspace.opening else None
        if session and not meter:
            meter = session.search.meter or (indexing.meter if indexing else None)
        if indexing and indexing.paused:
            self.activity.setText("Indexing is paused")
        else:
            obstacle = plain(session.indexing.obstacle) if session else ""
            self.activity.setText(meter.read() if meter else obstacle)
        self._gauge.show_fraction(meter.fraction if meter else None)
        self.pause.setVisible(indexing is not None)
        self.pause.setText("Resume" if indexing and indexing.paused else "Pause")
        self.summary.setText(session.contents.summary if session else "")
        info = session and session.contents.info
        offline = sum(not folder.online for folder in info.folders) if info else 0
        self.offline.setVisible(offline > 0)
        self.offline.setText(f"{wording.counted(offline, 'folder')} offline")
        skipped = len(info.skipped) if info else 0
        self.skipped.setVisible(skipped > 0)
        self.skipped.setText(f"{skipped:,} skipped")

    @staticmethod
    def _button(action: QAction) -> QToolButton:
        made = QToolButton()
        made.clicked.connect(action.trigger)
        return made
