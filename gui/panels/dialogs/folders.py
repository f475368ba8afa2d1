"""The library's folders: add one, point one at its new place, or forget one."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from whyalike.engine import plain

from ...state.contents import ContentsMonitor
from ...state.indexing import Indexing
from ..bridge import follow
from ..widgets import STRETCH, Table, button, label, row
from . import prompts
from .prompts import Dialog

_ADVICE = (
    "An offline folder stays searchable from its thumbnails, and needs no new indexing when it "
    "comes back. If it has moved, point to its new place."
)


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
        close = button("Close", self.accept)
        buttons = row(button("Add…", add_folder), self.relocate, self.forget, STRETCH, close)
        advice = label(_ADVICE, "dim", wrap=True)
        self.arrange(self.table, advice, buttons)
        self.resize(720, 340)
        follow(self, self._show, monitor.changed)

    def _show(self) -> None:
        folders, before = self._monitor.contents.info.folders, self._chosen()
        self._paths = [folder.path for folder in folders]
        self.table.fill(("Online" if one.online else "Offline", one.path) for one in folders)
        if folders:
            place = self._paths.index(before) if before in self._paths else 0
            self.table.setCurrentIndex(self.table.model().index(place, 0))
        self.relocate.setEnabled(bool(folders))
        self.forget.setEnabled(bool(folders))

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
