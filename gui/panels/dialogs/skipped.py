"""The files that could not be read, and why."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from whyalike.engine import Skipped, plain

from ...state import wording
from ...state.contents import ContentsMonitor
from ...state.indexing import Indexing
from ..bridge import follow
from ..widgets import STRETCH, button, label, row, tooltip
from .prompts import Dialog

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class SkippedFiles(QAbstractTableModel):
    """A model rather than items, as a messy drive can hold tens of thousands."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._files: list[Skipped] = []

    def fill(self, files: list[Skipped]) -> None:
        if files != self._files:
            self.beginResetModel()
            self._files = files
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._files)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return ("File", "Reason")[section] if is_title else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        file = self._files[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return plain((file.path, file.reason)[index.column()])
        return tooltip(file.path, file.reason) if role == Qt.ItemDataRole.ToolTipRole else None


class SkippedDialog(Dialog):
    def __init__(self, parent: QWidget, monitor: ContentsMonitor, indexing: Indexing) -> None:
        super().__init__(parent, "Skipped files")
        self._monitor, self._indexing = monitor, indexing
        self.files = SkippedFiles(self)
        table = QTableView(showGrid=False, wordWrap=False)
        table.setAccessibleName("Skipped files")
        table.setModel(self.files)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self._summary = label(role="dim")
        self.retry = button("Try them again", indexing.retry_skipped)
        buttons = row(self._summary, STRETCH, self.retry, button("Close", self.accept))
        self.arrange(table, buttons)
        self.resize(900, 420)
        follow(self, self._show, monitor.changed)

    def _show(self) -> None:
        skipped = self._monitor.contents.info.skipped
        self.files.fill(skipped)
        self._summary.setText(f"{wording.counted(len(skipped), 'file')} could not be read.")
        self.retry.setEnabled(bool(skipped))
