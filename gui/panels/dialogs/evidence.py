"""The widgets that draw a lane's evidence on a picture, and answer the pointer."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from whyalike.engine import Explanation, Overlay

from ...state import wording
from .. import theme
from ..picture import PictureBox

Point = tuple[float, float]


class EvidencePicture(PictureBox):
    pointed = Signal(object)  # A Point, as shares of the area; or None once the pointer is off it.

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.overlay: Overlay | None = None
        self._outline: Sequence[Point] = ()
        self._area = QRectF(0, 0, 1, 1)
        self.setMouseTracking(True)

    def cover(
        self, overlay: Overlay | None, outline: Sequence[Point] = (), area: QRectF | None = None
    ) -> None:
        """`area` is the part of the picture that was compared, as shares of its sides."""
        self.overlay, self._outline, self._area = overlay, outline, area or QRectF(0, 0, 1, 1)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area, at = self._area_in_widget(), event.position()
        point = (at.x() - area.x()) / area.width(), (at.y() - area.y()) / area.height()
        self.pointed.emit(point if area.contains(at) else None)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.overlay is None or self.pixels is None:
            return
        area, (rows, columns, _) = self._area_in_widget(), self.overlay.shape
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            data = self.overlay.tobytes()
            painter.drawImage(area, QImage(data, columns, rows, QImage.Format.Format_RGBA8888))
            corners = [QPointF(x * area.width(), y * area.height()) for x, y in self._outline]
            for colour, width in (("black", 4), ("white", 2)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawPolygon(QPolygonF(corners).translated(area.topLeft()))

    def _area_in_widget(self) -> QRectF:
        whole, area = QRectF(self.picture_rect()), self._area
        corner = whole.topLeft() + QPointF(area.x() * whole.width(), area.y() * whole.height())
        return QRectF(
            corner.x(), corner.y(), area.width() * whole.width(), area.height() * whole.height()
        )


class PaletteShares(QWidget):
    """One picture's colours, each as wide as its share. A dot marks those that both have."""

    pointed = Signal(object)  # A place in the explanation's colours, or None.

    def __init__(self, side: int) -> None:
        super().__init__(accessibleName="Colours and their shares")
        self._side = side
        self._why: Explanation | None = None
        self.setFixedHeight(self.fontMetrics().height() + 8)
        self.setMouseTracking(True)

    def show_colours(self, why: Explanation | None) -> None:
        self._why = why
        self.update()

    def swatches(self) -> list[QRectF]:
        left, swatches = 0.0, []
        for colour in self._why.colours if self._why else ():
            swatches.append(
                QRectF(left, 0, colour.shares[self._side] * self.width(), self.height())
            )
            left = swatches[-1].right()
        return swatches

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under = (n for n, one in enumerate(self.swatches()) if one.contains(event.position()))
        self.pointed.emit(next(under, None))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._why is None:
            return
        with QPainter(self) as painter:
            for colour, swatch in zip(self._why.colours, self.swatches(), strict=True):
                fill = QColor(*colour.colour)
                painter.fillRect(swatch, fill)
                mark = "•" * colour.is_common
                texts = f"{mark} {wording.percent(colour.shares[self._side])}".strip(), mark, ""
                width = painter.fontMetrics().horizontalAdvance
                text = next(text for text in texts if width(text) <= swatch.width())
                painter.setPen(QColor("black" if fill.lightnessF() > 0.5 else "white"))
                painter.drawText(swatch, Qt.AlignmentFlag.AlignCenter, text)
            painter.setPen(QColor(theme.colours().faint))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
