"""What drags and the clipboard carry, in and out. Nothing is ever fetched."""

import base64
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QBuffer, QEvent, QMimeData, QObject, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QWidget

from whyalike.engine import WhyalikeError

from ..state.notices import Notices
from ..state.workspace import Source

# A browser may offer several; the first keeps the most of the original.
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/tiff", "application/octet-stream")


def file_url(path: str) -> QUrl:
    """Built from the path's bytes, which need not be UTF-8."""
    return QUrl.fromEncoded(Path(path).as_uri().encode())


def of_files(paths: Sequence[str]) -> QMimeData:
    mime = QMimeData()
    mime.setUrls([file_url(path) for path in paths])
    mime.setText("\n".join(paths))
    return mime


def may_hold_pictures(mime: QMimeData) -> bool:
    return mime.hasUrls() or mime.hasImage() or any(map(mime.hasFormat, _PICTURE_TYPES))


def sources(mime: QMimeData) -> list[Source]:
    """The files in `mime`, or else its picture data."""
    urls = mime.urls()
    if paths := [_path(url) for url in urls if url.isLocalFile()]:
        return list(paths)
    for kind in filter(mime.hasFormat, _PICTURE_TYPES):
        if content := bytes(mime.data(kind).data()):
            return [content]
    if mime.hasImage():
        buffer = QBuffer()
        QImage(mime.imageData()).save(buffer, "PNG", 100)  # type: ignore[call-overload]
        return [bytes(buffer.data().data())]
    if urls and urls[0].scheme() == "data":
        return [_inline_content(urls[0])]
    if urls or mime.text().startswith(("http://", "https://")):
        raise WhyalikeError(
            "That is a link, and whyalike fetches nothing from the web. "
            "Copy the picture itself and paste it, or save it first."
        )
    if os.path.isabs(text := mime.text().strip()):
        return [text]
    raise WhyalikeError("There is no picture or file to paste.")


def _path(url: QUrl) -> str:
    if os.name == "nt":
        return os.path.normpath(url.toLocalFile())
    return os.path.normpath(os.fsdecode(_unquoted_path(url)))


def _inline_content(url: QUrl) -> bytes:
    """Browsers hand over small pictures as data: addresses."""
    header, _, content = _unquoted_path(url).partition(b",")
    try:
        return base64.b64decode(content) if header.endswith(b";base64") else content
    except ValueError:
        raise WhyalikeError("The dropped picture data is damaged.") from None


def _unquoted_path(url: QUrl) -> bytes:
    return unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded))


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
            self._take(sources(data))
        except WhyalikeError as error:
            self._notices.report(error)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._outline.hide()
        if not isinstance(event, QDropEvent) or not may_hold_pictures(event.mimeData()):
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
