"""Steps through a query video, and searches from one frame or from all."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from whyalike.engine import Example

from ...state import queries, wording
from ...state.previews import Previews
from ...state.search import Search
from ..bridge import follow
from ..widgets import button, column, label, row

_STEPS_A_SECOND = 10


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
