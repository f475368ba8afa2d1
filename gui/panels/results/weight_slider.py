"""A slider from -100 to 100 that fills from its notch at zero."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSlider

from .. import theme

_KNOB = 7
_NOTCH_PIXELS = 3


class WeightSlider(QSlider):
    def __init__(self, label: str, accent: Callable[[], QColor]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(-100, 100)
        self.setSingleStep(5)
        self._accent = accent
        self.setAccessibleName(f"Weight of {label}")
        self.setToolTip("Right of the notch: alike in this respect. Left of it: unlike.")
        self.setPageStep(25)
        self.setFixedHeight(2 * _KNOB + 8)

    def x_of(self, value: int) -> float:
        return self.width() / 2 + value / 100 * self._reach()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            offset = event.position().x() - self.width() / 2
            in_notch = abs(offset) <= _NOTCH_PIXELS
            self.setValue(0 if in_notch else round(100 * offset / self._reach()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        accent = self._accent() if self.isEnabled() else QColor(colours.faint)
        y, zero, knob = self.height() / 2, self.x_of(0), self.x_of(self.value())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.line))
            painter.drawRoundedRect(QRectF(0, y - 2, self.width(), 4), 2, 2)
            painter.fillRect(QRectF(min(zero, knob), y - 2, abs(knob - zero), 4), accent)
            painter.fillRect(QRectF(zero - 1, y - 6, 2, 12), QColor(colours.faint))
            # Hollow at zero and below, where the view no longer asks for likeness.
            painter.setBrush(accent if self.value() > 0 else QColor(colours.chrome))
            painter.setPen(QPen(QColor(colours.text) if self.hasFocus() else accent, 2))
            painter.drawEllipse(QPointF(knob, y), _KNOB - 1, _KNOB - 1)

    def _reach(self) -> float:
        return self.width() / 2 - _KNOB
