"""The geometry that all decoders share: which part of the pixels, how small, which way up."""

import math
from dataclasses import dataclass

from PIL import Image

from ..runtime.errors import WhyalikeError
from .file_types import Region, check_size

Size = tuple[int, int]  # Width, height.
Box = tuple[float, float, float, float]  # Left, top, right, bottom.

MAX_ASPECT = 4  # A panorama's longer side stops at this many times the side asked for.

TURNS = {  # What makes stored pixels upright, by EXIF orientation.
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, slots=True)
class Framing:
    """All in the stored orientation, so that only the few pixels that remain have to be turned."""

    stored: Size
    orientation: int
    box: Box  # The part that is wanted.
    reduced: Size  # What that part shrinks to.

    @property
    def upright(self) -> Size:
        return turned(self.stored, self.orientation)

    @property
    def least(self) -> Size:
        """The smallest whole picture that still has every pixel that the result needs."""
        left, top, right, bottom = self.box
        return (
            math.ceil(self.stored[0] * self.reduced[0] / (right - left)),
            math.ceil(self.stored[1] * self.reduced[1] / (bottom - top)),
        )

    def box_in(self, whole: tuple[float, float]) -> Box:
        """The wanted part within a copy of the whole picture at another size."""
        left, top, right, bottom = self.box
        (width, height), (across, down) = self.stored, whole
        return (
            left * across / width,
            top * down / height,
            right * across / width,
            bottom * down / height,
        )

    def turn(self, image: Image.Image) -> Image.Image:
        return image.transpose(TURNS[self.orientation]) if self.orientation in TURNS else image


@dataclass(frozen=True, slots=True)
class Request:
    side: int
    region: Region | None = None

    def framing(self, stored: Size, orientation: int = 1) -> Framing:
        """Decoders ask before they read any pixel, so a picture that is too large ends here."""
        width, height = turned(stored, orientation)
        check_size(width, height)
        x, y, across, down = self.region or (0, 0, width, height)
        if across < 1 or down < 1:
            raise WhyalikeError("the region is empty: its width and height must be at least 1")
        if x < 0 or y < 0 or x + across > width or y + down > height:
            raise WhyalikeError(
                f"the region {x},{y},{across},{down} reaches outside the picture, "
                f"which is {width} x {height} pixels"
            )
        if orientation in (2, 3, 6, 7):
            x = width - x - across
        if orientation in (3, 4, 7, 8):
            y = height - y - down
        left, top = turned((x, y), orientation)
        across, down = turned((across, down), orientation)
        scale = min(1, self.side / min(across, down), MAX_ASPECT * self.side / max(across, down))
        box = left, top, left + across, top + down
        return Framing(stored, orientation, box, scaled((across, down), scale))


def turned(size: Size, orientation: int) -> Size:
    return (size[1], size[0]) if orientation in (5, 6, 7, 8) else size


def scaled(size: Size, scale: float) -> Size:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
