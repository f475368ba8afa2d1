"""What is known about a pair of pictures, and how to draw it over them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...encodings.definition import Colour
from ...media.file_types import Region
from ...runtime.arrays import Floats, Ids, Mask, Pixels
from ...search.verdicts import verdict

Overlay = NDArray[np.uint8]  # (rows, columns, 4) of RGBA, to be stretched over a whole picture.
Overlays = tuple[Overlay, Overlay]
Point = tuple[float, float]  # As shares of a picture's width and height.

LEGENDS = {
    "rgb": "Parts that correspond have the same tint.",
    "colour": "Colours that they hardly share are greyed out.",
    "intensity": "Yellow: light in both. Blue: dark in both. Red: light in only one.",
    "edges": "Green: where its pattern is like the other’s.",
}
_TINTS = np.array([(255, 60, 60), (0, 200, 255), (255, 220, 0), (200, 70, 255)])
_VEIL, _GREY = (16, 16, 20), (128, 128, 128)
_YELLOW, _BLUE, _RED, _GREEN = (255, 214, 40), (40, 110, 255), (255, 40, 50), (20, 230, 150)
COMMON_SHARE = 0.04  # A colour is common to two pictures when each has this much of it.


class Likeness(NamedTuple):
    distance: float
    closeness: float

    @property
    def verdict(self) -> str:
        return verdict(self.closeness)


class SharedColour(NamedTuple):
    colour: Colour
    shares: tuple[float, float]

    @property
    def hex(self) -> str:
        return f"#{bytes(self.colour).hex()}"

    @property
    def is_common(self) -> bool:
        """A trace of what fills the other picture sets the two apart more than it joins them."""
        return min(self.shares) >= max(COMMON_SHARE, max(self.shares) / 4)


@dataclass(frozen=True)
class Side:
    """One of the two pictures. Each map covers all of it, in a grid of its own."""

    pixels: Pixels
    patches: Floats  # (rows, columns, features), of length 1.
    parts: Ids  # For each patch, the corresponding part that it belongs to, or -1.
    colours: Ids  # Places in the explanation's `colours`.
    matching_pattern: Mask
    outline: list[Point]  # Of the area that both show, where geometry confirms it.


@dataclass(frozen=True)
class Explanation:
    sentence: str
    confirmed: bool
    views: dict[str, Likeness]
    regions: list[tuple[Region, Region]]  # Boxes that correspond, any confirmed area first.
    colours: list[SharedColour]  # What both have most of comes first.
    sides: tuple[Side, Side]
    light: Floats  # (2, rows, columns), from -1 where a picture is dark to 1 where it is light.

    def overlays(self, view: str) -> Overlays:
        """The evidence of one of the default lanes, as `LEGENDS` describes it."""
        first, second = (self._overlay(view, side) for side in self.sides)
        return first, second

    def _overlay(self, view: str, side: Side) -> Overlay:
        if view == "rgb":
            is_part = side.parts >= 0
            tints = np.where(is_part[..., None], _TINTS[side.parts % len(_TINTS)], _VEIL)
            return _painted(tints, np.where(is_part, 0.36, 0.55))
        if view == "colour":
            is_common = np.array([colour.is_common for colour in self.colours])
            return _painted(_GREY, 0.9 * ~is_common[side.colours])
        if view == "intensity":
            agreement = self.light[0] * self.light[1]
            agreeing = np.where(self.light[0, ..., None] > 0, _YELLOW, _BLUE)
            tints = np.where(agreement[..., None] > 0, agreeing, _RED)
            return _painted(tints, np.minimum(1.1 * np.sqrt(abs(agreement)), 0.6))
        matches = side.matching_pattern[..., None]
        return _painted(np.where(matches, _GREEN, _VEIL), np.where(matches[..., 0], 0.36, 0.55))

    def like_place(self, side: int, point: Point) -> Overlays:
        """Veils all but the places that are like this one, in both pictures."""
        asked = _at(self.sides[side].patches, point)
        first, second = (
            _painted(_VEIL, np.interp(each.patches @ asked, (0.3, 0.6), (0.8, 0)))
            for each in self.sides
        )
        return first, second

    def colour_at(self, side: int, point: Point) -> int:
        return int(_at(self.sides[side].colours, point))

    def where_colour(self, index: int) -> Overlays:
        """Veils all but one of `colours`. A dark one would be lost under a dark veil."""
        veil = _VEIL if max(self.colours[index].colour) > 90 else (240, 240, 240)
        first, second = (_painted(veil, 0.85 * (side.colours != index)) for side in self.sides)
        return first, second


def _at(grid: NDArray[np.generic], point: Point) -> Floats:
    x, y = (min(max(int(at * n), 0), n - 1) for at, n in zip(point, grid.shape[1::-1], strict=True))
    return np.asarray(grid[y, x])


def _painted(tints: NDArray[np.generic] | Colour, opacity: Floats) -> Overlay:
    tints = np.broadcast_to(tints, (*opacity.shape, 3))
    return np.dstack([tints, 255 * opacity]).astype(np.uint8)
