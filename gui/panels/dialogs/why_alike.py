"""A result beside the query, large, with each view's rendering of both."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from whyalike.engine import Example, Hit, Item, Preview, plain, verdict

from ...state import queries, wording
from ...state.contents import ContentsMonitor
from ...state.mix import Mix
from ...state.previews import Previews
from ...state.search import Search
from .. import theme
from ..picture import PictureBox
from ..tile_grid import TileGrid
from ..widgets import IconButton, Line, column, frame, row, tooltip
from .prompts import Dialog

_LARGE_SIDE = 1000


class Side(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture, self.name, self.facts = (
            PictureBox(name),
            Line(role="heading"),
            Line(role="dim"),
        )
        for line in (self.name, self.facts):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.picture, self.name, self.facts, gap=4))


class ViewCard(QWidget):
    def __init__(self, view: str, labels: dict[str, str]) -> None:
        super().__init__()
        self._view = view
        self.query = PictureBox(f"The query as {labels[view]} sees it")
        self.result = PictureBox(f"The result as {labels[view]} sees it")
        self.verdict, self.distance = Line(), Line(role="dim")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(f"Likeness in {labels[view]}")
        accent = theme.accent(view, labels).name()
        self._bar.setStyleSheet(f"QProgressBar::chunk {{ background: {accent}; }}")
        parts = Line(labels[view], "heading"), row(self.query, self.result, gap=4), self._bar
        self.setLayout(column(*parts, self.verdict, self.distance, gap=4))

    def show_item(self, item: Item, shares: dict[str, float]) -> None:
        measured = isinstance(item, Hit) and self._view in item.closeness
        for part in (self._bar, self.verdict, self.distance):
            part.setVisible(measured)
        if isinstance(item, Hit) and measured:
            closeness = item.closeness[self._view]
            self._bar.setValue(round(100 * closeness))
            self.verdict.setText(verdict(closeness).capitalize())
            weight = wording.percent(shares.get(self._view, 0))
            self.distance.setText(f"Distance {item.distances[self._view]:.2f} · weight {weight}")


class WhyAlike(Dialog):
    """The arrow keys step through the grid that it was opened from."""

    def __init__(
        self, grid: TileGrid, search: Search, previews: Previews, mix: Mix, monitor: ContentsMonitor
    ) -> None:
        super().__init__(grid.window(), "Why alike?")
        self._grid = grid
        self._search, self._previews, self._mix, self._monitor = search, previews, mix, monitor
        self._left: Example | None = None  # The picture on the left, once it has loaded.
        self.query, self.found = Side("The query"), Side("The result")
        labels = monitor.contents.labels
        self.cards = {view: ViewCard(view, labels) for view in labels}
        previous = IconButton("back", "Previous picture", partial(self._step, -1))
        following = IconButton("forward", "Next picture", partial(self._step, 1))
        for arrow in (previous, following):
            arrow.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        pair = row(previous, self.query, self.found, following, gap=12, margins=(8, 16, 8, 12))
        cards = frame("chrome", row(*self.cards.values(), gap=24, margins=(20, 12, 20, 14)))
        layout = column(pair, cards, gap=0)
        layout.setStretch(0, 7)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.resize(grid.window().size() * 0.94)
        self.finished.connect(previews.stop_peeking)
        grid.selection_changed.connect(self._show)
        self._shown: Item | None = None
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Up):
            self._step(-1)
        elif event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Down):
            self._step(1)
        elif event.key() == Qt.Key.Key_Space:
            self.accept()
        else:
            super().keyPressEvent(event)

    def _step(self, places: int) -> None:
        self._grid.step(places)

    def _show(self) -> None:
        tile = self._grid.selection.current
        if tile is None or tile.item == self._shown:
            return
        self._shown = item = tile.item
        query, ranking = self._search.query, self._search.ranking
        other = self._grid.compared_with(tile)
        left = queries.example_of(other) if other else queries.main_example(query)
        self.found.name.setText(wording.file_name(item.path))
        self.found.facts.setText(wording.facts_line(item))
        self.found.setToolTip(tooltip(item.path))
        self.query.setVisible(left is not None)
        self.query.name.setText(queries.example_name(left) if left else "")
        self.query.facts.setText(
            f"Best copy · {wording.facts_line(other)}" if other else "The query"
        )
        for view, card in self.cards.items():
            card.show_item(item, self._mix.shares(ranking.views) if ranking else {})
            if other is None:
                card.query.show_pixels(
                    self._previews.rendering(query, self._monitor.contents.views.get(view))
                )
                card.query.setVisible(card.query.pixels is not None)
        if left != self._left and (small := self._previews.get(left)):
            self.query.picture.show_pixels(small.pixels)
        self._previews.stop_peeking()
        self._previews.peek(queries.example_of(item), self._show_found, _LARGE_SIDE, self._fail)
        if left and left != self._left:
            show = partial(self._show_left, left, other is not None)
            self._previews.peek(left, show, _LARGE_SIDE)

    def _show_found(self, preview: Preview) -> None:
        self.found.picture.show_pixels(preview.pixels)
        for view, card in self.cards.items():
            card.result.show_pixels(preview.renderings.get(view))

    def _show_left(self, example: Example, with_renderings: bool, preview: Preview) -> None:
        self._left = example
        self.query.picture.show_pixels(preview.pixels)
        if with_renderings:
            for view, card in self.cards.items():
                card.query.show_pixels(preview.renderings.get(view))

    def _fail(self, text: str) -> None:
        self.found.picture.hint = plain(text)
        for picture in (self.found.picture, *(card.result for card in self.cards.values())):
            picture.show_pixels(None)
