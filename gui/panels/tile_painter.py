"""How one tile looks: its picture, badges, buttons and footer."""

import os
from enum import Enum

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from whyalike.engine import Copy, Hit, Item, Region

from ..state import wording
from ..state.tiles import Tile
from . import theme
from .picture import CORNER

_BAR = 12
BARS_HEIGHT = _BAR + 4
CAPTION_LINES = 4
_BUTTON = 22
_BADGE = 18
_INSET = 3
_BOX = QColor("#ffd400")
_SHADE = QColor(20, 20, 24, 190)


class Spot(Enum):
    """The parts of a picture that take a click of their own."""

    MORE = "More like this"
    LESS = "Less like this"
    STACK = "Open or close the stack"


def spots(tile: Tile, square: QRect) -> dict[Spot, QRect]:
    top = square.top() + _INSET
    right = square.x() + square.width() - _INSET - _BUTTON
    found = {
        Spot.MORE: QRect(right - _BUTTON - 2, top, _BUTTON, _BUTTON),
        Spot.LESS: QRect(right, top, _BUTTON, _BUTTON),
    }
    if tile.stacked:
        found[Spot.STACK] = QRect(square.right() - 40, square.bottom() - 24, 41, 25)
    return found


def small(font: QFont) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * 0.9)
    return font


class TilePainter:
    """Lives for one repaint of a grid."""

    def __init__(self, painter: QPainter) -> None:
        self._painter = painter
        self._colours = theme.colours()
        self._well = QColor(self._colours.well)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(small(painter.font()))

    def picture(self, square: QRect, image: QImage | None) -> None:
        if not image or image.width() != image.height():
            self._rounded(QRectF(square), self._well, CORNER)
        if not image:
            return
        size = image.deviceIndependentSize().toSize()
        size.scale(square.size(), Qt.AspectRatioMode.KeepAspectRatio)
        corner = QPoint(square.width() - size.width(), square.height() - size.height()) / 2
        self._painter.drawImage(QRect(square.topLeft() + corner, size), image)

    def box(self, square: QRect, item: Item, box: Region) -> None:
        """Where the query lies in a picture that is shown whole."""
        scale = square.width() / max(item.width, item.height)
        margin = QPointF(square.width() - item.width * scale, square.height() - item.height * scale)
        rect = QRectF(*(scale * length for length in box)).translated(margin / 2 + square.topLeft())
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in ((_SHADE, 4), (_BOX, 2)):
            self._painter.setPen(QPen(colour, width))
            self._painter.drawRect(rect)

    def backing(self, square: QRect, footer: int, active: bool) -> None:
        """Behind a selected tile."""
        colour = QColor(self._colours.selection if active else self._colours.line)
        self._rounded(QRectF(square).adjusted(-3, -3, 3, footer + 3), colour, CORNER + 3)

    def frame(self, rect: QRect) -> None:
        self._painter.setPen(QColor(self._colours.faint))
        self._painter.setBrush(QColor(self._colours.chrome))
        self._painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

    def ring(self, square: QRect, colour: QColor, width: float) -> None:
        self._painter.setPen(QPen(colour, width))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        reach = 1 + width / 2
        ring = QRectF(square).adjusted(-reach, -reach, reach, reach)
        self._painter.drawRoundedRect(ring, CORNER + reach, CORNER + reach)

    def heading(self, room: QRect, text: str) -> None:
        metrics = self._painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        words = room.adjusted(0, 0, 0, -4)
        self._painter.setPen(QColor(self._colours.text))
        self._painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
        left = words.x() + metrics.horizontalAdvance(text) + 8
        line = QRect(left, words.center().y() + 1, max(words.right() - left, 0), 1)
        self._painter.fillRect(line, QColor(self._colours.line))

    def bars(self, square: QRect, hit: Hit, accents: dict[str, QColor]) -> None:
        """One for each view, in the order of the lanes."""
        step = min(square.width() // len(accents), max(square.width() // 9, 9))
        left = square.center().x() + 2 - step * len(accents) // 2
        top, fill = square.bottom() + 1 + BARS_HEIGHT - _BAR, self._painter.fillRect
        for view, accent in accents.items():
            if view in hit.closeness:
                rest = round((1 - hit.closeness[view]) * _BAR)
                fill(left, top, step - 2, rest, self._well)
                fill(left, top + rest, step - 2, _BAR - rest, accent)
            left += step

    def caption(self, square: QRect, item: Item) -> None:
        lines = (
            (item.verdict if isinstance(item, Copy) else "", self._colours.text),
            (f"{wording.dimensions(item)} · {wording.file_size(item.size)}", self._colours.dim),
            (wording.file_name(item.path), self._colours.dim),
            (f"in {wording.file_name(os.path.dirname(item.path))}", self._colours.dim),
        )
        metrics = self._painter.fontMetrics()
        for place, (text, colour) in enumerate(lines, 1):
            self._painter.setPen(QColor(colour))
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, square.width())
            self._painter.drawText(square.x(), square.bottom() + 2 + place * metrics.height(), text)

    def badges(self, square: QRect, tile: Tile, verdict: bool | None) -> None:
        """`verdict` says whether the user has marked the picture as right or as wrong."""
        item = tile.item
        left, right = square.x() + _INSET, square.right() + 1 - _INSET
        top, bottom = square.y() + _INSET, square.bottom() + 1 - _INSET - _BADGE
        if verdict is not None:
            self.badge(left, top, "tick" if verdict else "close", "Right" if verdict else "Wrong")
        elif tile.is_marked_same:
            self.badge(left, top, "", "Same")
        elif tile.is_best_copy:
            self.badge(left, top, "tick", "Best copy")
        elif isinstance(item, Copy) and (item.spare or item.why_kept):
            self.badge(left, top, *(("minus", "Spare") if item.spare else ("tick", "Kept")))
        if item.duration is not None:
            seconds = item.seconds if isinstance(item, Hit) else item.duration
            self.badge(left, bottom, "play", wording.clock(seconds or 0))
        if not item.online:
            self.badge(left, bottom - (_BADGE + 2) * (item.duration is not None), "", "offline")
        if tile.stacked:
            icon = "back" if tile.in_open_stack else "copies"
            self.badge(right, bottom, icon, str(len(tile.stacked) + 1), leftwards=True)
        elif tile.in_open_stack:
            self.badge(right, bottom, "copies", "", leftwards=True)

    def buttons(self, square: QRect, tile: Tile, under_pointer: Spot | None, judging: bool) -> None:
        icons = ("tick", "close") if judging else ("plus", "minus")
        for spot, icon in zip((Spot.MORE, Spot.LESS), icons, strict=True):
            disc = QRectF(spots(tile, square)[spot])
            lit = spot is under_pointer
            self._rounded(disc, QColor("white") if lit else _SHADE, _BUTTON / 2)
            glyph = theme.glyph(icon, "black" if lit else "white")
            glyph.render(self._painter, disc.adjusted(3, 3, -3, -3))

    def badge(self, x: int, y: int, icon: str, text: str, leftwards: bool = False) -> None:
        icon_width = 14 if icon else 0
        width = (
            icon_width + self._painter.fontMetrics().horizontalAdvance(text) + (9 if text else 5)
        )
        pill = QRectF(x - width * leftwards, y, width, _BADGE)
        self._rounded(pill, _SHADE, 4)
        if icon:
            theme.glyph(icon, "white").render(self._painter, QRectF(pill.x() + 3, y + 3, 12, 12))
        self._painter.setPen(QColor("white"))
        words = pill.adjusted(icon_width + 4, 0, 0, 0)
        self._painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)

    def _rounded(self, rect: QRectF, colour: QColor, radius: float) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour)
        self._painter.drawRoundedRect(rect, radius, radius)
