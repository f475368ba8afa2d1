"""A result beside the query, large, with a sentence and each lane's evidence."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QProgressBar, QWidget

from whyalike.engine import (
    DEEP_LANE,
    LEGENDS,
    Example,
    Explanation,
    Hit,
    Item,
    Overlays,
    Preview,
    plain,
    verdict,
)

from ...state import queries, wording
from ...state.contents import ContentsMonitor
from ...state.mix import Mix
from ...state.previews import Previews
from ...state.reasons import Reasons
from ...state.search import Search
from .. import theme
from ..tile_grid import TileGrid
from ..widgets import IconButton, Line, column, frame, label, row, tooltip
from .evidence import EvidencePicture, PaletteShares, Point
from .prompts import Dialog

_LARGE_SIDE = 1000
_POINTING = {
    "rgb": "Point at a place to light up the places like it.",
    "colour": "Point at a colour to see where it lies.",
}


class Side(QWidget):
    def __init__(self, name: str, place: int) -> None:
        super().__init__()
        self.picture, self.colours = EvidencePicture(name), PaletteShares(place)
        self.name, self.facts = Line(role="heading"), Line(role="dim")
        self.example: Example | None = None  # What is compared, which may be a region of it.
        self.preview: Preview | None = None
        for line in (self.name, self.facts):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.picture, self.colours, self.name, self.facts, gap=4))

    @property
    def area(self) -> QRectF | None:
        if not (self.example and self.example.region and self.preview):
            return None
        x, y, width, height = self.example.region
        across, down = self.preview.facts.width, self.preview.facts.height
        return QRectF(x / across, y / down, width / across, height / down)


class ViewCard(QWidget):
    """One lane's verdict and its evidence, small. A click shows that on the large pictures."""

    chosen = Signal()

    def __init__(self, view: str, labels: dict[str, str]) -> None:
        super().__init__()
        self._view, self._accent, self.is_chosen = view, theme.accent(view, labels), False
        self.query = EvidencePicture(f"The query, for {labels[view]}")
        self.result = EvidencePicture(f"The result, for {labels[view]}")
        self.verdict = Line()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(f"Likeness in {labels[view]}")
        self._bar.setStyleSheet(f"QProgressBar::chunk {{ background: {self._accent.name()}; }}")
        if view in LEGENDS:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        parts = Line(labels[view], "heading"), row(self.query, self.result, gap=4), self._bar
        self.setLayout(column(*parts, self.verdict, gap=4, margins=(8, 6, 8, 6)))

    def show_likeness(self, closeness: float | None, distance: float, share: float | None) -> None:
        self._bar.setValue(round(100 * (closeness or 0)))
        self.verdict.setText("" if closeness is None else verdict(closeness).capitalize())
        weight = [] if share is None else [f"{wording.percent(share)} of the mix"]
        self.setToolTip("" if closeness is None else tooltip(f"Distance {distance:.2f}", *weight))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._view in LEGENDS:
            self.chosen.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_chosen:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(self._accent), 2))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 8, 8)


class WhyAlike(Dialog):
    """The arrow keys step through the grid that it was opened from, and digits choose a lane."""

    def __init__(
        self,
        grid: TileGrid,
        search: Search,
        previews: Previews,
        reasons: Reasons,
        mix: Mix,
        monitor: ContentsMonitor,
    ) -> None:
        super().__init__(grid.window(), "Why alike?")
        self._grid, self._search, self._mix = grid, search, mix
        self._previews, self._reasons = previews, reasons
        self._shown: Item | None = None
        self.why: Explanation | None = None
        self.view: str | None = None  # The lane whose evidence lies on the large pictures.
        self.sentence, self.legend = label(role="heading", wrap=True), Line(role="dim")
        self.sentence.setMinimumHeight(2 * self.fontMetrics().height())
        self.query, self.found = self._sides = Side("The query", 0), Side("The result", 1)
        labels = monitor.contents.labels
        views = [view for view in labels if view != DEEP_LANE or search.query.text]
        self.cards = {view: ViewCard(view, labels) for view in views}
        for line in (self.sentence, self.legend):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for place, side in enumerate(self._sides):
            side.picture.pointed.connect(partial(self._point_at_place, place))
            side.colours.pointed.connect(self._point_at_colour)
        for view, card in self.cards.items():
            card.chosen.connect(partial(self._choose, view))
        previous = IconButton("back", "Previous picture", partial(grid.step, -1))
        following = IconButton("forward", "Next picture", partial(grid.step, 1))
        for arrow in (previous, following):
            arrow.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        pair = row(previous, self.query, self.found, following, gap=12)
        top = column(self.sentence, pair, self.legend, gap=6, margins=(8, 8, 8, 8))
        top.setStretch(1, 1)
        cards = frame("chrome", row(*self.cards.values(), gap=8, margins=(12, 6, 12, 6)))
        layout = column(top, cards, gap=0)
        layout.setStretch(0, 3)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(grid.window().size() * 0.94)
        self.finished.connect(previews.stop_peeking)
        self.finished.connect(reasons.stop)
        grid.selection_changed.connect(self._show)
        self._show()
        self._choose(grid.explaining_view)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        number = event.key() - Qt.Key.Key_1
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Up):
            self._grid.step(-1)
        elif event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Down):
            self._grid.step(1)
        elif 0 <= number < min(len(self.cards), 9):
            self._choose(list(self.cards)[number])
        elif event.key() == Qt.Key.Key_Space:
            self.accept()
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        tile = self._grid.selection.current
        if tile is None or tile.item == self._shown:
            return
        self._shown = item = tile.item
        other = self._grid.compared_with(tile)
        left = queries.example_of(other) if other else queries.main_example(self._search.query)
        right = replace(
            queries.example_of(item), region=item.box if isinstance(item, Hit) else None
        )
        self.found.name.setText(wording.file_name(item.path))
        self.found.facts.setText(wording.facts_line(item))
        self.found.name.setToolTip(tooltip(item.path))
        self.query.setVisible(left is not None)
        self.query.name.setText(queries.example_name(left) if left else "")
        self.query.facts.setText(
            f"Best copy · {wording.facts_line(other)}" if other else "The query"
        )
        self._previews.stop_peeking()
        self._load(self.found, right)
        if left and (left != self.query.example or self.query.preview is None):
            self._load(self.query, left)
        self._show_reasons(None)
        self._reasons.stop()
        if left:
            query = self._search.query
            is_alone = queries.is_one_picture(query)  # Then the hit measures just this pair.
            hit = item if isinstance(item, Hit) and is_alone and item.votes is None else None
            self._reasons.ask((left, right), hit, self._show_reasons, self._refuse)

    def _load(self, side: Side, example: Example) -> None:
        def show(preview: Preview) -> None:
            side.preview = preview
            side.picture.show_pixels(preview.pixels)
            self._show_cards()
            self._cover()

        def fail(text: str) -> None:
            side.picture.hint = plain(text)
            side.picture.show_pixels(None)
            self._show_cards()

        side.example, side.preview = example, None
        self._previews.peek(queries.uncropped(example), show, _LARGE_SIDE, fail)

    def _refuse(self, text: str) -> None:
        self.sentence.setText(plain(text))

    def _show_reasons(self, why: Explanation | None) -> None:
        self.why = why
        self.sentence.setText(why.sentence if why else "")
        self._show_cards()
        self._cover()

    def _show_cards(self) -> None:
        why, item, ranking = self.why, self._shown, self._search.ranking
        shares = self._mix.shares(ranking.views) if ranking and isinstance(item, Hit) else {}
        for view, card in self.cards.items():
            if why and view in why.views:
                likeness = why.views[view]
                card.show_likeness(likeness.closeness, likeness.distance, shares.get(view))
            elif isinstance(item, Hit) and view in item.closeness:
                card.show_likeness(item.closeness[view], item.distances[view], shares.get(view))
            else:
                card.show_likeness(None, 0, None)
            card.query.setVisible(not self.query.isHidden())
            for place, picture in enumerate((card.query, card.result)):
                preview = self._sides[place].preview
                if why and view in LEGENDS:
                    picture.show_pixels(why.sides[place].pixels)
                    picture.cover(why.overlays(view)[place])
                else:
                    picture.show_pixels(preview.renderings.get(view) if preview else None)
                    picture.cover(None)

    def _choose(self, view: str) -> None:
        """Choosing a lane again shows the pictures bare."""
        self.view = view if view != self.view and view in LEGENDS and view in self.cards else None
        for name, card in self.cards.items():
            card.is_chosen = name == self.view
            card.update()
        self._cover()

    def _point_at_place(self, place: int, point: Point | None) -> None:
        if self.why and point and self.view == "colour":
            self._cover(self.why.where_colour(self.why.colour_at(place, point)))
        elif self.why and point and self.view == "rgb":
            self._cover(self.why.like_place(place, point))
        else:
            self._cover()

    def _point_at_colour(self, index: int | None) -> None:
        self._cover(self.why.where_colour(index) if self.why and index is not None else None)

    def _cover(self, pointed: Overlays | None = None) -> None:
        why, view = self.why, self.view
        overlays = pointed or (why.overlays(view) if why and view else (None, None))
        for place, side in enumerate(self._sides):
            outline = why.sides[place].outline if why and view == "rgb" else ()
            side.picture.cover(overlays[place] if side.preview else None, outline, side.area)
            side.colours.show_colours(why)
        if self.query.isHidden():
            self.legend.setText("")
        elif view:
            self.legend.setText(f"{LEGENDS[view]} {_POINTING.get(view, '')}".strip())
        else:
            self.legend.setText("Click a lane below to see its evidence on the pictures.")
