"""Thumbnails at the size they are drawn: decoded off the GUI thread, and kept within a budget."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from whyalike.engine import Library

from ..state.background import Background
from .picture import framed

BUDGET_BYTES = 96 * 2**20
_BATCH = 16  # Small, so that after a scroll little time goes to tiles that have left the view.


class Cut(NamedTuple):
    """The size and cropping at which a thumbnail is drawn."""

    side: int  # In device pixels.
    density: float
    whole: bool


Key = tuple[int, Cut]


class Thumbnails:
    def __init__(
        self, library: Library, background: Background, budget_bytes: int = BUDGET_BYTES
    ) -> None:
        self.held_bytes = 0
        self._budget_bytes = budget_bytes
        self._library = library
        self._thread = background.thread("thumbnails")
        self._images: OrderedDict[Key, QImage] = OrderedDict()
        self._in_view: dict[QWidget, list[Key]] = {}
        self._ahead: dict[QWidget, list[Key]] = {}

    @property
    def busy(self) -> bool:
        return self._thread.busy

    @property
    def leaves_blanks(self) -> bool:
        """Whether a tile in view still waits for its picture."""
        return any(self._in_view.values())

    def get(self, row: int, cut: Cut) -> QImage | None:
        """A null image for a row that has no thumbnail."""
        image = self._images.get((row, cut))
        if image is not None:
            self._images.move_to_end((row, cut))
        return image

    def want(self, canvas: QWidget, cut: Cut, in_view: Sequence[int], ahead: Sequence[int]) -> None:
        """Replaces what `canvas` wanted before. It is repainted as those `in_view` arrive."""
        self._in_view[canvas] = [(row, cut) for row in in_view if (row, cut) not in self._images]
        self._ahead[canvas] = [(row, cut) for row in ahead if (row, cut) not in self._images]
        self._load_next()

    def forget(self, canvas: QWidget) -> None:
        self._in_view.pop(canvas, None)
        self._ahead.pop(canvas, None)

    def _load_next(self) -> None:
        if self._thread.busy:
            return
        wishes = self._in_view if self.leaves_blanks else self._ahead
        if keys := list(dict.fromkeys(key for keys in wishes.values() for key in keys))[:_BATCH]:
            self._thread.submit(lambda: self._load(keys), self._keep)

    def _load(self, keys: list[Key]) -> dict[Key, QImage]:
        jpegs = self._library.thumbnails([row for row, _ in keys])
        images = {}
        for row, cut in keys:
            image = QImage.fromData(jpegs.get(row, b""))
            if not image.isNull():
                image = framed(image, QSize(cut.side, cut.side), cut.density, cut.whole)
            images[row, cut] = image
        return images

    def _keep(self, images: dict[Key, QImage]) -> None:
        self._images.update(images)
        self.held_bytes += sum(image.sizeInBytes() for image in images.values())
        while self.held_bytes > self._budget_bytes:
            self.held_bytes -= self._images.popitem(last=False)[1].sizeInBytes()
        for wishes in (self._in_view, self._ahead):
            for canvas, keys in wishes.items():
                wishes[canvas] = [key for key in keys if key not in images]
                if wishes is self._in_view and wishes[canvas] != keys:
                    canvas.update()
        self._load_next()
