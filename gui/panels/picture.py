"""A decoded picture, fitted into a widget."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from whyalike.engine import Pixels

from . import theme

CORNER = 5
_EDGE = QColor(128, 128, 128, 56)  # Outlines a picture that has the background's colour.


def as_image(pixels: Pixels) -> QImage:
    height, width, _ = pixels.shape
    packed = np.ascontiguousarray(pixels)
    image = QImage(packed.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def framed(image: QImage, size: QSize, density: float, whole: bool = True) -> QImage:
    """`image` with round corners, fitted into `size` device pixels or cropped to fill them."""
    mode = (
        Qt.AspectRatioMode.KeepAspectRatio
        if whole
        else Qt.AspectRatioMode.KeepAspectRatioByExpanding
    )
    fitted = image.size().scaled(size, mode).expandedTo(QSize(1, 1))
    scaled = image.scaled(fitted, mode=Qt.TransformationMode.SmoothTransformation)
    made = QImage(fitted.boundedTo(size), QImage.Format.Format_ARGB32_Premultiplied)
    made.fill(0)
    radius = CORNER * density
    with QPainter(made) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(scaled)
        painter.setBrushOrigin(made.rect().center() - scaled.rect().center())
        painter.drawRoundedRect(made.rect(), radius, radius)
        painter.setPen(_EDGE)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(made.rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    made.setDevicePixelRatio(density)
    return made


class PictureBox(QWidget):
    """Shows `hint` while it has no picture."""

    def __init__(self, name: str, hint: str = "") -> None:
        super().__init__(accessibleName=name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.hint = hint
        self.pixels: Pixels | None = None
        self._framed = QImage()
        self._framed_for = QSize()

    def show_pixels(self, pixels: Pixels | None) -> None:
        if pixels is not self.pixels:
            self.pixels, self._framed_for = pixels, QSize()
        self.update()

    def picture_rect(self) -> QRect:
        if self.pixels is None:
            return self.rect()
        height, width, _ = self.pixels.shape
        size = QSize(width, height).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        size = size.expandedTo(QSize(1, 1))
        left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
        return QRect(left, top, size.width(), size.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.pixels is None:
                self._paint_hint(painter)
                return
            density = self.devicePixelRatioF()
            if self._framed_for != self.size() * density:
                self._framed_for = self.size() * density
                self._framed = framed(as_image(self.pixels), self._framed_for, density)
            painter.drawImage(self.picture_rect().topLeft(), self._framed)

    def _paint_hint(self, painter: QPainter) -> None:
        if not self.hint:
            return
        pen = painter.pen()
        pen.setColor(QColor(theme.colours().faint))
        pen.setDashPattern([4, 4])
        painter.setPen(pen)
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), CORNER, CORNER)
        painter.setPen(QColor(theme.colours().dim))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(self.rect().adjusted(6, 2, -6, -2), flags, self.hint)
