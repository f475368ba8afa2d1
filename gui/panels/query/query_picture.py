"""The query picture, on which the user drags out a region, and the stepper for a video's frames."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSlider, QWidget

from whyalike.engine import Example, Preview, Region

from ...state import queries, wording
from ...state.previews import Previews
from ...state.search import Search
from ..bridge import follow
from ..picture import CORNER, PictureBox
from ..widgets import button, column, label, row

_SMALLEST = 8
_KEY_STEP = 8
_ARROWS: dict[int, QPoint] = {
    Qt.Key.Key_Left: QPoint(-_KEY_STEP, 0),
    Qt.Key.Key_Right: QPoint(_KEY_STEP, 0),
    Qt.Key.Key_Up: QPoint(0, -_KEY_STEP),
    Qt.Key.Key_Down: QPoint(0, _KEY_STEP),
}
_STEPS_A_SECOND = 10


class QueryPicture(PictureBox):
    region_chosen = Signal(object)  # A Region, or None for the whole picture.

    def __init__(self) -> None:
        super().__init__("Query picture")
        self._preview: Preview | None = None
        self._region: Region | None = None
        self._start: QPoint | None = None
        self._drawn = QRect()  # In widget pixels, until the user lets go.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleDescription(
            "To search by a region, drag on the picture. "
            "Or move a frame with the arrow keys, size it with Shift, and press Enter."
        )

    def show_preview(self, preview: Preview | None, region: Region | None) -> None:
        self._preview, self._region = preview, region
        if self._start is None:
            self._drawn = QRect()
        self.setCursor(Qt.CursorShape.CrossCursor if preview else Qt.CursorShape.ArrowCursor)
        self.show_pixels(preview.pixels if preview else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._preview and event.button() == Qt.MouseButton.LeftButton:
            self._start = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is not None:
            self._draw(QRect.span(self._start, event.position().toPoint()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._start is not None:
            self.mouseMoveEvent(event)
            self._start = None
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._preview and event.key() in _ARROWS:
            picture, step = self.picture_rect(), _ARROWS[event.key()]
            across, down = picture.width() // 4, picture.height() // 4
            frame = self._frame() or picture.adjusted(across, down, -across, -down)
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._draw(frame.adjusted(0, 0, step.x(), step.y()))
            else:
                self._draw(frame.translated(step))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._drawn:
            self._choose()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        frame = self._frame()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if frame:
                outside = QPainterPath()
                outside.addRoundedRect(self.picture_rect(), CORNER, CORNER)
                outside.addRect(frame)
                painter.fillPath(outside, QColor(0, 0, 0, 140))
                painter.setPen(QPen(QColor("white"), 1.5))
                painter.drawRect(frame)
            if self.hasFocus():
                painter.setPen(QPen(self.palette().text(), 2))
                painter.drawRoundedRect(self.picture_rect().adjusted(1, 1, -1, -1), CORNER, CORNER)

    def _draw(self, frame: QRect) -> None:
        self._drawn = frame & self.picture_rect()
        self.update()

    def _frame(self) -> QRect:
        if self._drawn or not (self._preview and self._region):
            return self._drawn
        picture = self.picture_rect()
        scale = picture.width() / self._preview.facts.width
        frame = QRectF(*(value * scale for value in self._region))
        return frame.toRect().translated(picture.topLeft())

    def _choose(self) -> None:
        """A click, or a frame too small to mean anything, asks for the whole picture again."""
        picture, drawn = self.picture_rect(), self._drawn
        if not self._preview or min(drawn.width(), drawn.height()) < _SMALLEST:
            self._draw(QRect())
            if self._region:
                self.region_chosen.emit(None)
            return
        facts = self._preview.facts
        drawn = drawn.translated(-picture.topLeft())
        x, width = (value * facts.width // picture.width() for value in (drawn.x(), drawn.width()))
        y, height = (
            value * facts.height // picture.height() for value in (drawn.y(), drawn.height())
        )
        self.region_chosen.emit((x, y, max(width, 1), max(height, 1)))


class FrameStepper(QWidget):
    stepped = Signal(object)  # The Preview of the frame that the slider stands at.

    def __init__(self, search: Search, previews: Previews) -> None:
        super().__init__()
        self._search, self._previews = search, previews
        self._video: Example | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Moment in the video")
        self.slider.setSingleStep(_STEPS_A_SECOND)
        self.slider.setPageStep(5 * _STEPS_A_SECOND)
        self.slider.valueChanged.connect(self._step)
        self.time = label(role="dim")
        self.frame = button("This frame", lambda: search.edit_main(seconds=self._seconds()))
        self.whole = button("Whole video", lambda: search.edit_main(seconds=None, region=None))
        self.setLayout(column(row(self.slider, self.time), row(self.frame, self.whole), gap=4))
        follow(self, self._show, search.answered, previews.changed)

    def region_seconds(self) -> float | None:
        """A region of a video is a region of the frame on show."""
        return self._seconds() if self._video else None

    def _seconds(self) -> float:
        return self.slider.value() / _STEPS_A_SECOND

    def _step(self) -> None:
        if self._video:
            self.time.setText(wording.clock(self._seconds()))
            frame = replace(self._video, seconds=self._seconds(), region=None)
            self._previews.stop_peeking()
            self._previews.peek(frame, self.stepped.emit)

    def _show(self) -> None:
        main = queries.main_example(self._search.query)
        preview = self._previews.get(main)
        duration = preview.facts.duration if preview else None
        video = None if duration is None else main
        self.setVisible(video is not None)
        if video != self._video:
            self._previews.stop_peeking()
            self._video = video
            if video and duration is not None:
                with QSignalBlocker(self.slider):
                    self.slider.setMaximum(int(duration * _STEPS_A_SECOND))
                    self.slider.setValue(round((video.seconds or 0) * _STEPS_A_SECOND))
                self.time.setText(wording.clock(self._seconds()))
                self.whole.setEnabled(video.seconds is not None)
