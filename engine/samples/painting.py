"""One sample: a subject cut from patterned paper, lying in a pool of light on a sheet."""

import random
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from .shapes import BODY, INK, PAPER, SHAPES, Pen

SIDE = 384

Grid = NDArray[np.floating]


class Palette(NamedTuple):
    top: str  # The sheet fades from top to bottom.
    bottom: str
    ground: str  # The pattern's two colours.
    figure: str
    ink: str
    paper: str


PALETTES = {
    "ocean": Palette("#bfe9f2", "#6fbfe0", "#0f5e9c", "#8fe3e8", "#0a2f52", "#f7fdff"),
    "sunset": Palette("#ffc79a", "#f7836b", "#cf2f36", "#ffd9a8", "#5e1224", "#fff6ec"),
    "forest": Palette("#c4e8a6", "#7cc47f", "#1f6b3c", "#d7f09a", "#0b271b", "#f4fbe6"),
    "honey": Palette("#fff1b8", "#ffd35c", "#f7b718", "#6b4210", "#3a230a", "#fffdf2"),
    "orchid": Palette("#fbdcee", "#eba3d3", "#a8237f", "#ffc4e4", "#4a0d3f", "#fff7fc"),
    "midnight": Palette("#cfc9fa", "#9a8fea", "#4636b8", "#d9d4ff", "#0b0a22", "#f3f1ff"),
}


def _wave(position: Grid) -> Grid:
    """The distance to the nearest whole number."""
    return np.abs(position - np.round(position))


# Each gives the signed distance to the figure's edge, in repeats of the pattern.
PATTERNS: dict[str, Callable[[Grid, Grid], Grid]] = {
    "stripes": lambda x, y: 0.22 - _wave((x + y) * 0.8),
    "dots": lambda x, y: 0.27 - np.hypot(_wave(x + np.round(y * 1.15) / 2), _wave(y * 1.15) / 1.15),
    "checks": lambda x, y: np.sin(x * 4.4) * np.sin(y * 4.4) / 2,
    "zigzag": lambda x, y: 0.2 - _wave(y + _wave(x * 0.8) * 1.2),
    "rings": lambda x, y: 0.2 - _wave(np.hypot(x, y)),
    "lattice": lambda x, y: 0.07 - np.minimum(_wave((x + y) * 0.8), _wave((x - y) * 0.8)),
}
_REPEAT = SIDE / 10  # In pixels.

# Where the subject's middle lies, across and down.
PLACES = ((0.35, 0.35), (0.65, 0.65), (0.65, 0.35), (0.35, 0.65))


def paint(shape: str, pattern: str, palette: str, place: tuple[float, float]) -> Image.Image:
    colours = PALETTES[palette]
    jitter = random.Random(f"{shape}-{pattern}-{palette}").uniform
    side = round(SIDE * jitter(0.66, 0.7))
    corner = tuple(round(SIDE * at - side / 2 + jitter(-4, 4)) for at in place)
    degrees = jitter(-13, 13)

    def placed(layers: Image.Image) -> Image.Image:
        scale = SIDE / side
        cos, sin = scale * np.cos(np.radians(degrees)), scale * np.sin(np.radians(degrees))
        x, y = corner[0] + side / 2, corner[1] + side / 2
        matrix = cos, sin, SIDE / 2 - cos * x - sin * y, -sin, cos, SIDE / 2 + sin * x - cos * y
        return layers.transform(
            layers.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
        )

    figure, ink, paper = placed(_details(shape, pattern)).split()
    shadow, border, body = placed(_outlines(shape)).split()
    picture = _sheet(colours).copy()
    for colour, mask in (
        (colours.ink, shadow),
        (colours.paper, border),
        (colours.ground, body),
        (colours.figure, figure),
        (colours.paper, paper),
        (colours.ink, ink),
    ):
        picture.paste(colour, mask=mask)
    picture.paste(colours.ink, mask=_shade(place))
    return picture


@cache
def _shade(place: tuple[float, float]) -> Image.Image:
    axis = np.linspace(0, 1, SIDE)
    away = np.hypot(axis[None, :] - place[0], axis[:, None] - place[1])
    return Image.fromarray(np.interp(away, (0.3, 0.7), (0, 235)).astype(np.uint8))


@cache
def _sheet(colours: Palette) -> Image.Image:
    fade = Image.linear_gradient("L").resize((SIDE, SIDE))
    return ImageOps.colorize(fade, colours.top, colours.bottom)


@cache
def _mask(shape: str, *parts: int) -> Image.Image:
    return _parts(shape).point(lambda part: 255 * (part in parts)).reduce(3)


@cache
def _parts(shape: str) -> Image.Image:
    pen = Pen(SIDE * 3)
    SHAPES[shape](pen)
    return pen.parts


@cache
def _outlines(shape: str) -> Image.Image:
    """Three masks as one picture, so that one call moves them all: shadow, border and body."""
    blurred = _mask(shape, BODY, INK, PAPER).filter(ImageFilter.GaussianBlur(4))
    border = blurred.point(lambda v: (v - 8) * 20)
    shadow = border.rotate(0, translate=(2, 6)).filter(ImageFilter.GaussianBlur(4))
    return Image.merge("RGB", (shadow.point(lambda v: v // 3), border, _mask(shape, BODY)))


def _details(shape: str, pattern: str) -> Image.Image:
    """Likewise: the pattern's figure, ink and paper."""
    figure = Image.new("L", (SIDE, SIDE))
    figure.paste(_figure(pattern), mask=_mask(shape, BODY))
    return Image.merge("RGB", (figure, _mask(shape, INK), _mask(shape, PAPER)))


@cache
def _figure(pattern: str) -> Image.Image:
    axis = (np.arange(SIDE * 3, dtype=np.float32) / 3 - SIDE / 2) / _REPEAT
    inside = PATTERNS[pattern](axis[None, :], axis[:, None]) > 0
    return Image.fromarray(inside).convert("L").reduce(3)
