"""Find where one picture lies inside another, if it does.

Pictures are square grey arrays here, whatever their true shape. A warp is a 2 x 3 affine matrix
from the inner picture to the outer one, in coordinates that run from 0 to 1 across each.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...runtime.arrays import Floats, Pixels

SIDE = 96
SAME_FRAME = np.eye(2, 3, dtype=np.float32)

_COARSE, _CELLS = 32, 8
_STEP = 0.07
_SPANS = np.array(  # The start and length of each crop that is tried, along one axis.
    [(start * _STEP, 1 - cut * _STEP) for cut in range(7) for start in range(cut + 1)], np.float32
)
_LEAST_AREA = 0.5
# The side, the steps, and what must come of them: the least correlation and the most skew.
_REFINEMENTS = ((_COARSE, 8, 0.8, 0.04), (SIDE, 3, 0.75, 0.012))
_TILT = math.radians(6)
_OVERHANG = 0.008


@dataclass(frozen=True, slots=True)
class Sketch:
    """What a comparison needs of a thumbnail."""

    grey: Floats  # (SIDE, SIDE), 0 to 255.
    chroma: Floats  # (32, 32, 2), around 0.
    aspect: float  # The true width over the true height.
    detail: int  # The thumbnail's longer side, which is short only for a tiny picture.

    @classmethod
    def of(cls, thumbnail: Pixels) -> Sketch:
        # Whole steps are many times quicker to average.
        doubled = cv2.resize(thumbnail, (2 * SIDE, 2 * SIDE))
        square = cv2.resize(doubled, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        planes = cv2.cvtColor(square, cv2.COLOR_RGB2YCrCb)
        chroma = resized(planes, _COARSE)[..., 1:] - 128
        height, width = thumbnail.shape[:2]
        return cls(planes[..., 0].astype(np.float32), chroma, width / height, max(width, height))

    def after_turn(self, way: int) -> Sketch:
        if way == 0:
            return self
        aspect = 1 / self.aspect if way % 2 else self.aspect
        grey, chroma = turned(self.grey, way).copy(), turned(self.chroma, way).copy()
        return replace(self, grey=grey, chroma=chroma, aspect=aspect)


def warped(outer: Floats, warp: Floats) -> Floats:
    """`outer` at each of the inner picture's pixels."""
    if warp is SAME_FRAME:
        return outer
    side = len(outer)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(
        outer, _in_pixels(warp, side), (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(moved, np.float32)


def best_turn(first: Sketch, second: Sketch) -> int:
    """Which of the eight turns and mirrorings makes `second` clearly more like `first`."""
    cells = resized(second.grey, _CELLS)
    ways = np.stack([turned(cells, way).ravel() for way in range(8)])
    likeness = _correlations(ways, resized(first.grey, _CELLS))
    way = int(likeness.argmax())
    return way if likeness[way] > max(0.93, likeness[0] + 0.02) else 0


def nest(first: Sketch, second: Sketch) -> tuple[Sketch, Sketch, Floats] | None:
    """The inner picture, the outer one and the warp, where one could be cut from the other."""
    (likeness, warp), inner, outer = max(
        ((_best_crop(a, b), a, b) for a, b in ((first, second), (second, first))),
        key=lambda found: found[0][0],
    )
    if likeness < 0.75:
        return None
    for side, steps, least, most_skew in _REFINEMENTS:
        likeness, warp = refined(inner, outer, warp, side, steps)
        if likeness < least:
            return None
        if np.linalg.det(warp[:, :2]) > 1:
            inner, outer = outer, inner
            warp = np.asarray(cv2.invertAffineTransform(warp), np.float32)
        if skew(warp, inner, outer) > most_skew:
            return None
    return (inner, outer, warp) if _could_be_crop(warp, inner, outer) else None


def refined(
    inner: Sketch, outer: Sketch, warp: Floats, side: int, steps: int
) -> tuple[float, Floats]:
    """Without the inner picture's rim, where a frame around the outer one would pull at the fit."""
    rim = side // 20
    start = _in_pixels(warp, side)
    start[:, 2] += rim * start[:, :2].sum(axis=1)
    first, second = (cv2.GaussianBlur(resized(s.grey, side), (3, 3), 0) for s in (inner, outer))
    template = first[rim:-rim, rim:-rim]
    everywhere = np.ones_like(second, np.uint8)
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 1e-3
    try:
        likeness, found = cv2.findTransformECC(
            template, second, start, cv2.MOTION_AFFINE, stop, everywhere, 1
        )
    except cv2.error:  # It did not converge.
        return 0, warp
    warp = np.asarray(found, np.float32)
    warp[:, 2] = (warp[:, 2] + 0.5 - (rim + 0.5) * warp[:, :2].sum(axis=1)) / side
    return likeness, warp


def skew(warp: Floats, inner: Sketch, outer: Sketch) -> float:
    """How far the warp is from mere scaling and turning. A camera that moves skews the scene."""
    a, b, c, d = _true_shape(warp, inner, outer)
    return math.hypot(a - d, b + c) / math.hypot(a + d, b - c)


def _could_be_crop(warp: Floats, inner: Sketch, outer: Sketch) -> bool:
    a, b, c, d = _true_shape(warp, inner, outer)
    # The middles of the sides, since a straightened copy may have blank corners.
    middles = warp @ np.array([[0, 1, 0.5, 0.5], [0.5, 0.5, 0, 1], [1, 1, 1, 1]])
    is_inside = np.abs(middles - 0.5).max() < 0.5 + _OVERHANG
    return bool(is_inside and a * d - b * c > 0 and abs(math.atan2(c - b, a + d)) < _TILT)


def _true_shape(warp: Floats, inner: Sketch, outer: Sketch) -> list[float]:
    entries = warp[:, :2] * np.outer([outer.aspect, 1], [1 / inner.aspect, 1])
    return [float(entry) for entry in entries.flat]


def _best_crop(inner: Sketch, outer: Sketch) -> tuple[float, Floats]:
    """Every crop of about the right shape, compared on a few cells."""
    lengths = _SPANS[:, 1]
    shapes = np.outer(1 / lengths, lengths) * (outer.aspect / inner.aspect)
    fits = (np.abs(np.log(shapes)) < _STEP) & (np.outer(lengths, lengths) > _LEAST_AREA)
    fits[0, 0] = True
    down, across = np.nonzero(fits)
    # One small product for each span: a single large one would wake the BLAS's threads.
    across_cells = resized(outer.grey, _COARSE) @ _cell_means().T
    cells = _cell_means().reshape(len(_SPANS), _CELLS, -1) @ across_cells
    crops = cells.reshape(len(_SPANS), _CELLS, len(_SPANS), _CELLS)[down, :, across]
    likeness = _correlations(crops.reshape(len(down), -1), resized(inner.grey, _CELLS))
    best = likeness.argmax()
    (left, width), (top, height) = _SPANS[across[best]], _SPANS[down[best]]
    return float(likeness[best]), np.array([[width, 0, left], [0, height, top]], np.float32)


@cache
def _cell_means() -> Floats:
    """(spans * cells, pixels): the share of each coarse pixel in each cell of each span."""
    edges = (_SPANS[:, :1] + _SPANS[:, 1:] * np.linspace(0, 1, _CELLS + 1)) * _COARSE
    shares = np.diff((edges[..., None] - np.arange(_COARSE)).clip(0, 1), axis=1).reshape(
        -1, _COARSE
    )
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


def _correlations(rows: Floats, cells: Floats) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True)
    target = cells.ravel() - cells.mean()
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows) * (target @ target))
    return np.asarray(np.einsum("ij,j->i", rows, target) / (lengths + 1), np.float32)


def _in_pixels(warp: Floats, side: int) -> Floats:
    moved = warp.copy()
    moved[:, 2] = warp[:, 2] * side + warp[:, :2].sum(axis=1) / 2 - 0.5
    return moved


def resized(image: cv2.typing.MatLike, side: int) -> Floats:
    return np.asarray(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def turned(image: NDArray[Any], way: int) -> NDArray[Any]:
    """`way` counts quarter turns, from 4 on of the mirror image."""
    return np.rot90(image[:, ::-1] if way >= 4 else image, way)
