"""What the library holds: its folders, and the files in them that could not be read."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from whyalike.engine import Skipped, plain

from ...state import wording
from ...state.contents import ContentsMonitor
from ...state.indexing import Indexing
from ..bridge import follow
from ..widgets import STRETCH, Table, button, label, row, tooltip
from . import prompts
from .prompts import Dialog

_ADVICE = (
    "An offline folder stays searchable from its thumbnails, and needs no new indexing when it "
    "comes back. If it has moved, point to its new place."
)
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class FoldersDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        monitor: ContentsMonitor,
        indexing: Indexing,
        add_folder: Callable[[], object],
    ) -> None:
        super().__init__(parent, "Folders")
        self._monitor, self._indexing = monitor, indexing
        self._paths: list[str] = []
        self.table = Table("Folders", ("State", "Folder"))
        self.relocate = button("Point to its new place…", self._relocate)
        self.forget = button("Forget…", self._forget)
        self.gone = button(
            "They are gone for good", lambda: indexing.forget_vanished(self._chosen())
        )
        close = button("Close", self.accept)
        add = button("Add…", add_folder)
        buttons = row(add, self.relocate, self.forget, self.gone, STRETCH, close)
        advice = label(_ADVICE, "dim", wrap=True)
        self.arrange(self.table, advice, buttons)
        self.resize(720, 340)
        self.table.currentItemChanged.connect(self._offer_removal)
        follow(self, self._show, monitor.changed)

    def _show(self) -> None:
        folders, before = self._monitor.contents.info.folders, self._chosen()
        self._paths = [folder.path for folder in folders]
        vanished = self._monitor.contents.info.vanished
        states = {path: f"{wording.counted(n, 'file')} vanished" for path, n in vanished.items()}
        self.table.fill(
            (states.get(one.path, "Online") if one.online else "Offline", one.path)
            for one in folders
        )
        self.gone.setVisible(bool(vanished))
        if folders:
            place = self._paths.index(before) if before in self._paths else 0
            self.table.setCurrentIndex(self.table.model().index(place, 0))
        self.relocate.setEnabled(bool(folders))
        self.forget.setEnabled(bool(folders))

    def _offer_removal(self) -> None:
        self.gone.setEnabled(self._chosen() in self._monitor.contents.info.vanished)

    def _chosen(self) -> str:
        return self._paths[self.table.currentIndex().row()] if self._paths else ""

    def _relocate(self) -> None:
        old = self._chosen()
        relocate = self._indexing.relocate
        prompts.choose_folder(self, "Where is this folder now?", lambda new: relocate(old, new))

    def _forget(self) -> None:
        folder = self._chosen()
        prompts.confirm(
            self,
            f"Forget {plain(folder)}?",
            "Its pictures leave the library. The files themselves are not touched.",
            "Forget",
            lambda: self._indexing.forget(folder),
        )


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
