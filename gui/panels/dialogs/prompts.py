"""Standard dialogs. None runs an event loop of its own: each calls back when it is answered."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from ..widgets import Part, column

Chosen = Callable[[str], object]


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def arrange(self, *parts: Part) -> None:
        self.setLayout(column(*parts, gap=10, margins=(16, 16, 16, 14)))


def show(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def message(parent: QWidget, headline: str, detail: str) -> QMessageBox:
    box = QMessageBox(
        parent, text=headline, informativeText=detail, textFormat=Qt.TextFormat.PlainText
    )
    box.setWindowTitle("whyalike")
    return box


def confirm(
    parent: QWidget, question: str, detail: str, verb: str, agreed: Callable[[], object]
) -> None:
    box = message(parent, question, detail)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: agreed())
    box.addButton(QMessageBox.StandardButton.Cancel)
    show(box)


def ask_name(parent: QWidget, title: str, chosen: Chosen) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText("Name:")
    dialog.textValueSelected.connect(chosen)
    show(dialog)


def choose_folder(parent: QWidget, title: str, chosen: Chosen, start: str = "") -> None:
    dialog = QFileDialog(parent, title, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(chosen)
    show(dialog)


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = QFileDialog(parent, title, filter=f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.fileSelected.connect(chosen)
    show(dialog)


def choose_new_file(
    parent: QWidget, title: str, name: str, chosen: Chosen, start: str = ""
) -> None:
    """The suggested `name` gives the suffix."""
    suffix = name.rpartition(".")[2]
    dialog = QFileDialog(parent, title, start, f"*.{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.fileSelected.connect(chosen)
    show(dialog)
