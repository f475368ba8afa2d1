"""What the window shows while it has no pictures."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from ...state.workspace import Workspace
from .. import theme
from ..widgets import STRETCH, button, column, label, row

_INVITATION = (
    "Drop a folder of pictures on this window, or add one below.\n"
    "Your pictures stay on this computer, and are never changed."
)
_PATIENCE = "The first pictures appear in a moment, and you can search while the rest come in."


class Welcome(QWidget):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        logo = QLabel()
        logo.setPixmap(theme.icon("whyalike", (96, 192)).pixmap(96, 96))
        self.title, self.advice = label(role="title"), label(role="dim")
        self.add_folder = button("Add a folder…", actions["Add folder…"].trigger, "primary")
        self.samples = button("Try the sample collection", actions["Sample collection"].trigger)
        for text in (logo, self.title, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(
            STRETCH, self.add_folder, self.samples, STRETCH, gap=10, margins=(0, 10, 0, 40)
        )
        self.setLayout(column(STRETCH, logo, self.title, self.advice, buttons, STRETCH, gap=14))

    def refresh(self) -> None:
        workspace, session = self._workspace, self._workspace.session
        indexing = bool(session and session.indexing.busy)
        if workspace.opening:
            title, advice = "", workspace.meter.read()
        elif indexing:
            title, advice = "Reading your pictures", _PATIENCE
        else:
            title, advice = "Find similar pictures, and see why they are alike", _INVITATION
        self.title.setText(title)
        self.advice.setText(advice)
        for one in (self.add_folder, self.samples):
            one.setVisible(not (workspace.opening or indexing))
