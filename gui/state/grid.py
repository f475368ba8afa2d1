"""The arithmetic of a grid of tiles, and which of them are selected."""

import math
from dataclasses import dataclass

GAP = 8


@dataclass(frozen=True, slots=True)
class Layout:
    """Square pictures, each with a footer, stretched so that the columns fill the width."""

    columns: int
    side: int
    footer: int

    @classmethod
    def fit(cls, width: int, wanted_side: int, footer: int) -> "Layout":
        columns = max(1, round((width - GAP) / (wanted_side + GAP)))
        return cls(columns, max(GAP, (width - GAP) // columns - GAP), footer)

    @property
    def line_height(self) -> int:
        return self.side + self.footer + GAP

    def height(self, count: int) -> int:
        return math.ceil(count / self.columns) * self.line_height + GAP

    def corner(self, place: int) -> tuple[int, int]:
        line, column = divmod(place, self.columns)
        return GAP + column * (self.side + GAP), GAP + line * self.line_height

    def place_at(self, x: int, y: int) -> int | None:
        column, across = divmod(x - GAP, self.side + GAP)
        line, down = divmod(y - GAP, self.line_height)
        on_tile = across < self.side and down < self.side + self.footer
        inside = 0 <= column < self.columns and line >= 0
        return line * self.columns + column if on_tile and inside else None

    def places_between(self, top: int, bottom: int, count: int) -> range:
        first = max(top, 0) // self.line_height * self.columns
        return range(min(first, count), min((bottom // self.line_height + 1) * self.columns, count))
