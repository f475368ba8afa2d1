"""What the headers of all lanes share: a size, a ground and a stripe of colour."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from .. import theme
from ..widgets import Part, column


class LaneHeader(QWidget):
    def arrange(self, *parts: Part, gap: int) -> None:
        self._box = column(*parts, gap=gap, margins=(8, 10, 8, 8))
        self.setLayout(self._box)
        self.flatten(False)

    def flatten(self, flat: bool) -> None:
        """A lane that has the whole width needs only one line."""
        direction = QBoxLayout.Direction
        self._box.setDirection(direction.LeftToRight if flat else direction.TopToBottom)
        self.setFixedHeight((2 if flat else 8) * self.fontMetrics().height() + 22)

    def stripe(self) -> QColor:
        return QColor(theme.colours().text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().chrome))
            painter.fillRect(0, 0, self.width(), 3, self.stripe())
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.colours().line))
