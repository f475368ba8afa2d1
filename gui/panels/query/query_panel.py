"""All that is being asked: the picture, its region or frame, the chips and the palette."""

from PySide6.QtWidgets import QWidget

from whyalike.engine import Region

from ...state import queries
from ...state.contents import ContentsMonitor
from ...state.previews import Previews
from ...state.search import Search
from ..bridge import follow
from ..widgets import IconButton, Line, column, row, tooltip
from .chips import Chips
from .frame_stepper import FrameStepper
from .palette_bar import PaletteBar
from .query_picture import QueryPicture

_PICTURE_HEIGHT = 172


class QueryPanel(QWidget):
    def __init__(self, search: Search, previews: Previews, monitor: ContentsMonitor) -> None:
        super().__init__()
        self._search, self._previews, self._monitor = search, previews, monitor
        self.picture = QueryPicture()
        self.picture.setFixedHeight(_PICTURE_HEIGHT)
        self.picture.region_chosen.connect(self._choose_region)
        self.name = Line(role="heading")
        self.advice = Line(role="dim")
        self.remove = IconButton("close", "Take this picture out of the query", self._remove_main)
        self.stepper = FrameStepper(search, previews)
        self.stepper.stepped.connect(lambda frame: self.picture.show_preview(frame, None))
        self.chips = Chips(search, previews)
        self.palette_bar = PaletteBar(search, previews, monitor)
        caption = row(column(self.name, self.advice, gap=1), self.remove, gap=2)
        caption.setStretch(0, 1)
        parts = self.picture, caption, self.stepper, self.chips, self.palette_bar
        self.setLayout(column(*parts, margins=(10, 10, 10, 6)))
        follow(self, self._show_picture, search.answered, previews.changed)
        follow(self, self._show_caption, search.changed)

    def _choose_region(self, region: Region | None) -> None:
        self._search.edit_main(region=region, seconds=self.stepper.region_seconds())

    def _remove_main(self) -> None:
        search = self._search
        search.edit(like=search.latest.like[1:])

    def _show_picture(self) -> None:
        main = queries.main_example(self._search.query)
        self.picture.hint = "" if main else "Drop or paste\na picture here"
        preview = self._previews.get(main and queries.uncropped(main))
        self.picture.show_preview(preview, main.region if main else None)

    def _show_caption(self) -> None:
        search = self._search
        main = queries.main_example(search.query)
        self.name.setText(queries.query_name(search.latest))
        self.name.setToolTip(tooltip(main.path) if main and main.path else "")
        if search.pending is not None:
            advice = "Searching…"
        elif main is None:
            advice = ""
        else:
            advice = "Click for the whole picture" if main.region else "Drag to pick a region"
        self.advice.setText(advice)
        for part in (self.name, self.advice):
            part.setVisible(search.latest != queries.NOTHING)
        self.remove.setVisible(main is not None)
