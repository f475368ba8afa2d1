"""The subjects. Each draws itself in a square from -1 to 1, with y pointing down."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Points = NDArray[np.float64]  # (count, 2)

BODY, INK, PAPER = 1, 2, 3  # What a part is filled with: the pattern, or one of two plain colours.
_TURN = np.linspace(0, 2 * np.pi, 240)
_MIRROR = np.array([-1, 1])


class Pen:
    """Draws a map of parts, without smoothing: the caller reduces it."""

    def __init__(self, side: int) -> None:
        self.parts = Image.new("L", (side, side))
        self._draw = ImageDraw.Draw(self.parts)

    def fill(self, outline: Points, part: int = BODY) -> None:
        corners = (outline * 0.47 + 0.5) * self.parts.width
        self._draw.polygon(corners.ravel().tolist(), fill=part)

    def line(self, path: Points, width: float, part: int = INK) -> None:
        for x, y in path:
            self.fill(oval(x, y, width / 2)[::12], part)


def oval(x: float, y: float, across: float, down: float | None = None) -> Points:
    return np.stack([x + across * np.cos(_TURN), y + (down or across) * np.sin(_TURN)], axis=1)


def curve(*xy: float) -> Points:
    """Cubic Béziers joined end to end: a start, then two handles and an end for each."""
    points = np.reshape(xy, (-1, 2))
    t = np.linspace(0, 1, 90)[:, None]
    blend = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([blend @ points[i : i + 4] for i in range(0, len(points) - 1, 3)])


def stroke(start: Sequence[float], end: Sequence[float]) -> Points:
    return np.linspace(start, end, 90)


def mirrored(half: Points) -> Points:
    return np.vstack([half, half[::-1] * _MIRROR])


def rotated(points: Points, degrees: float) -> Points:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))


def butterfly(pen: Pen) -> None:
    upper = curve(0, -0.1, 0.2, -0.6, 0.7, -0.9, 0.92, -0.7, 1.08, -0.5, 0.9, 0.15, 0, 0.1)
    lower = curve(0, 0, 0.5, -0.05, 0.86, 0.2, 0.74, 0.56, 0.6, 0.95, 0.12, 0.8, 0, 0.2)
    for side in (1, _MIRROR):
        pen.fill(upper * side)
        pen.fill(lower * side)
        pen.line(curve(0, -0.35, 0.03, -0.6, 0.1, -0.75, 0.24, -0.82) * side, 0.03)
    pen.fill(oval(0, 0.1, 0.085, 0.42), INK)
    pen.fill(oval(0, -0.35, 0.1), INK)


def fish(pen: Pen) -> None:
    pen.fill(
        curve(-0.4, -0.4, -0.2, -0.8, 0.2, -0.78, 0.34, -0.66, 0.26, -0.5, 0.3, -0.3, 0.3, 0), INK
    )
    pen.fill(curve(-0.2, 0.4, -0.1, 0.7, 0.15, 0.72, 0.26, 0.66, 0.2, 0.5, 0.2, 0.4, 0.2, 0), INK)
    tail = curve(0.45, 0, 0.6, -0.3, 0.8, -0.5, 1, -0.52, 0.94, -0.3, 0.86, -0.12, 0.84, 0)
    pen.fill(np.vstack([tail, tail[::-1] * -_MIRROR]), INK)
    back = curve(-1, 0, -0.7, -0.7, 0.15, -0.72, 0.66, 0)
    pen.fill(np.vstack([back, back[::-1] * -_MIRROR]))
    pen.fill(oval(-0.6, -0.1, 0.14), PAPER)
    pen.fill(oval(-0.62, -0.1, 0.08), INK)


def flower(pen: Pen) -> None:
    petal = mirrored(curve(0, 0, 0.34, -0.3, 0.52, -0.95, 0, -0.98))
    for degrees in range(0, 360, 60):
        pen.fill(rotated(petal, degrees))
    pen.fill(oval(0, 0, 0.27), PAPER)
    pen.fill(oval(0, 0, 0.21), INK)


def cat(pen: Pen) -> None:
    ear = curve(0, -0.52, 0.1, -0.52, 0.2, -0.51, 0.28, -0.48, 0.45, -0.7, 0.7, -0.92, 0.78, -0.86)
    cheek = curve(0.78, -0.86, 0.86, -0.7, 0.84, -0.4, 0.8, -0.18, 1.05, 0.45, 0.62, 0.82, 0, 0.82)
    pen.fill(mirrored(np.vstack([ear, cheek])))
    pen.fill(oval(0, 0.44, 0.3, 0.21), PAPER)
    pen.fill(mirrored(curve(0, 0.29, 0.14, 0.28, 0.12, 0.36, 0, 0.43)), INK)
    for side in (1, _MIRROR):
        pen.fill(oval(0.36, 0.06, 0.19, 0.16) * side, PAPER)
        pen.fill(oval(0.36, 0.06, 0.075, 0.13) * side, INK)
        pen.line(curve(0, 0.42, 0, 0.56, 0.14, 0.56, 0.17, 0.48) * side, 0.03)
        for reach in (0.32, 0.58):
            pen.line(stroke((0.4, 0.3 + reach / 3), (1, reach)) * side, 0.028)


def umbrella(pen: Pen) -> None:
    pen.line(stroke((0, -0.94), (0, 0.72)), 0.07)
    pen.line(curve(0, 0.7, 0, 1, -0.36, 1, -0.36, 0.7), 0.1)
    dome = curve(0, -0.8, 0.58, -0.8, 1, -0.42, 1, 0.22)
    hem = curve(1, 0.22, 0.9, 0.04, 0.6, 0.04, 0.5, 0.24, 0.4, 0.04, 0.1, 0.04, 0, 0.24)
    pen.fill(mirrored(np.vstack([dome, hem])))


def heart(pen: Pen) -> None:
    lobe = curve(0, -0.42, 0.2, -1, 0.96, -0.9, 0.96, -0.26, 0.96, 0.24, 0.36, 0.56, 0, 0.9)
    pen.fill(mirrored(lobe))


def star(pen: Pen) -> None:
    ray = np.array([(0, 0), (-0.32, -0.44), (0, -1.02), (0.32, -0.44)])
    for degrees in range(0, 360, 72):
        pen.fill(rotated(ray, degrees) + np.array([0, 0.08]))


def teapot(pen: Pen) -> None:
    pen.line(curve(0.55, -0.18, 1.12, -0.44, 1.08, 0.44, 0.55, 0.44), 0.11)
    under = curve(-0.5, 0.52, -0.95, 0.42, -0.8, -0.1, -1.02, -0.34)
    over = curve(-0.86, -0.36, -0.7, -0.24, -0.72, 0.06, -0.5, 0.06)
    pen.fill(np.vstack([under, over]), INK)
    pen.fill(mirrored(curve(0.36, -0.44, 0.82, -0.2, 0.82, 0.5, 0.42, 0.72)))
    pen.line(stroke((-0.42, 0.73), (0.42, 0.73)), 0.08)
    pen.fill(mirrored(curve(0, -0.64, 0.2, -0.64, 0.36, -0.56, 0.42, -0.41)), INK)
    pen.fill(oval(0, -0.7, 0.09), INK)


SHAPES: dict[str, Callable[[Pen], None]] = {
    shape.__name__: shape for shape in (star, fish, butterfly, cat, flower, umbrella, heart, teapot)
}
