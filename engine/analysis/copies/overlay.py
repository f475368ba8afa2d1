"""Whether two thumbnails may show one photograph, and how the one lies on the other.

A copy shows nothing that its original lacks, lines up with it without skew, and then differs
only in tone, sharpness and whatever was written on it. A second shot fails one of these.
Thumbnails are too small to tell one invoice from the next, so the files have the last word.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ...media.thumbnail import THUMBNAIL_SIDE
from ...runtime.arrays import Floats, Pixels
from .alignment import SAME_FRAME, Sketch, best_turn, nest, refined, resized, skew, warped
from .fidelity import have_same_shape
from .layout import Box, inset_boxes

_RIM = 4  # Pixels of a sketch that are left out, since frames and crops disturb them.
_INSET_SIDE = 48  # A photo on a phone's screen has few of the thumbnail's pixels.
_BLOCKS = 11  # A side.
_MIDDLE = np.s_[2:-2, 2:-2]
_TEXTURE = 30  # The variance in a block, of both pictures together, that is more than noise.
_MOST_DOUBT = 3.3  # Of a crop. At 4, zoomed shots pass; at 2, edited crops fail.
_MAX_GAIN = 1.7  # Of local contrast, by an edit.
_CHANGED = 0.15  # The share of a block's variance that must differ for it to count as changed.


@dataclass(frozen=True)
class Match:
    """Where the inner one of two pictures lies in the outer one, after turning the second."""

    turn: int
    first_is_inner: bool
    warp: Floats
    is_inset: bool = False  # The outer one is a frame or a screen around the inner one.

    @property
    def is_same_frame(self) -> bool:
        return self.warp is SAME_FRAME and not self.turn


def match_thumbnails(first: Pixels, second: Pixels) -> Match | None:
    one, other = Sketch.of(first), Sketch.of(second)
    for first_is_inner, inner, surround in ((True, one, second), (False, other, first)):
        for box in inset_boxes(np.asarray(cv2.cvtColor(surround, cv2.COLOR_RGB2GRAY))):
            if (warp := _within_inset(inner, surround, box)) is not None:
                return Match(0, first_is_inner, warp, is_inset=True)
    turn = best_turn(one, other)
    other = other.after_turn(turn)
    if _Overlay(one, other, SAME_FRAME).is_same_frame():
        return Match(turn, True, SAME_FRAME)
    nested = nest(one, other)
    if nested and _Overlay(*nested).is_crop():
        return Match(turn, nested[0] is one, nested[2])
    return None


def look_the_same(first: Pixels, second: Pixels) -> bool:
    """Whether two thumbnails differ nowhere by more than their own compression does."""
    sizes = sorted((thumbnail.shape[1], thumbnail.shape[0]) for thumbnail in (first, second))
    if not have_same_shape(*sizes):
        return False
    one, other = (
        cv2.GaussianBlur(
            cv2.resize(thumbnail, sizes[0], interpolation=cv2.INTER_AREA).astype(np.float32),
            (0, 0),
            1.2,
        )
        for thumbnail in (first, second)
    )
    contrast = cv2.morphologyEx(one, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    difference = one - other
    is_even = (np.abs(difference.mean(axis=2)) < 11 + 0.15 * contrast.max(axis=2)).all()
    colours = np.abs(resized(difference, 8))
    return bool(is_even and colours.max() < 8 and colours.mean() < 2.5)


def _within_inset(inner: Sketch, surround: Pixels, box: Box) -> Floats | None:
    """The warp from `inner` to `surround`, if it is the picture that fills the box there."""
    height, width = surround[box].shape[:2]
    if abs(math.log(width / height / inner.aspect)) > 0.05:
        return None
    inset = Sketch.of(surround[box])
    likeness, warp = refined(inner, inset, SAME_FRAME, _INSET_SIDE, 8)
    if likeness < 0.9 or not _Overlay(inner, inset, warp).is_same_frame():
        return None
    rows, columns = box
    size = np.array([[columns.stop - columns.start], [rows.stop - rows.start]])
    placed = warp * size + [[0, 0, columns.start], [0, 0, rows.start]]
    placed = (placed / np.array(surround.shape[1::-1])[:, None]).astype(np.float32)
    # The same picture with its own dark or bright margins fills the whole, and is no inset.
    return placed if np.linalg.det(placed[:, :2]) < 0.97 else None


class _Overlay:
    """One picture laid over the other, and compared block by block."""

    def __init__(self, inner: Sketch, outer: Sketch, warp: Floats) -> None:
        self._inner, self._outer, self._warp = inner, outer, warp
        zoom = float(np.linalg.det(warp[:, :2])) ** -0.5
        blurs = _own_blur(inner), _own_blur(outer) * zoom
        a, b = (  # Both end equally soft.
            cv2.GaussianBlur(grey, (0, 0), (max(blurs) ** 2 + 0.5 - blur**2) ** 0.5)[
                _RIM:-_RIM, _RIM:-_RIM
            ]
            for grey, blur in zip((inner.grey, warped(outer.grey, warp)), blurs, strict=True)
        )
        mean_a, mean_b, aa, bb, ab = (resized(x, _BLOCKS) for x in (a, b, a * a, b * b, a * b))
        var_a, var_b = np.maximum(aa - mean_a**2, 0), np.maximum(bb - mean_b**2, 0)
        gain = np.sqrt((var_b + 1) / (var_a + 1)).clip(1 / _MAX_GAIN, _MAX_GAIN)
        variance = var_a * gain + var_b / gain
        self._means = mean_a, mean_b
        self._variances = var_a, var_b
        self._mismatch = (variance - 2 * (ab - mean_a * mean_b)) / (variance + 50)
        self._textured = self._mismatch[var_a + var_b > _TEXTURE]

    def is_same_frame(self) -> bool:
        """Lenient, because no hand-held camera finds exactly the same frame twice."""
        if len(self._textured) < 3:
            return self._is_same_blank()
        mismatch = self._typical_mismatch() / self._roughness()
        if mismatch > 0.03 or not self._changes_are_light():
            return False
        return self._colours_fit(may_be_monochrome=mismatch < 0.01)

    def is_crop(self) -> bool:
        """Strict, because a camera that zooms in makes something much like a crop."""
        if len(self._textured) < 10:
            return False
        # Each part is about 1 where copies end and second shots begin.
        misfit = (
            self._typical_mismatch() / 0.008
            + skew(self._warp, self._inner, self._outer) / 0.004
            + self._tone_error()
        )
        doubt = misfit / self._roughness() + (1 - self._warp.diagonal().max()) / 0.15
        return bool(doubt < _MOST_DOUBT) and self._changes_are_light() and self._colours_fit()

    def _is_same_blank(self) -> bool:
        """Such as a night sky: its levels and its faintest marks are all there is to go by."""
        a, b = self._inner.grey, self._outer.grey
        if np.abs(a - b).max() > 6 or np.abs(self._inner.chroma - self._outer.chroma).max() > 4:
            return False
        a, b = a - a.mean(), b - b.mean()
        return _rms(a - b) <= 0.6 * max(_rms(a), _rms(b), 0.1)

    def _roughness(self) -> float:
        """Compression weighs more in a tiny picture."""
        return math.sqrt(THUMBNAIL_SIDE / min(self._inner.detail, self._outer.detail))

    def _typical_mismatch(self) -> float:
        return float(np.sort(self._textured)[len(self._textured) // 2])

    def _changes_are_light(self) -> bool:
        changed = self._mismatch > _CHANGED
        if changed.sum() > len(self._textured) / 4:
            return False
        # A watermark is on one picture only. Something that moved is on both, in different places.
        middle = changed[_MIDDLE]
        trends = [(a > b)[_MIDDLE][middle] for a, b in (self._means, self._variances)]
        return any(trend.all() or not trend.any() for trend in trends)

    def _tone_error(self) -> float:
        """The typical distance, in grey levels, from one smooth curve between the two pictures."""
        inner, outer = (means.ravel().astype(float) for means in self._means)
        powers = np.vander(inner / 128 - 1, 4)
        curve = np.linalg.solve(powers.T @ powers + 1e-9 * np.eye(4), powers.T @ outer)
        return float(np.median(np.abs(powers @ curve - outer)))

    def _colours_fit(self, may_be_monochrome: bool = False) -> bool:
        """Edits fade, strengthen or tint colours. They do not turn a red dress blue."""
        both = self._inner.chroma, warped(self._outer.chroma, self._warp)
        planes = [resized(chroma[1:-1, 1:-1], 10).reshape(-1, 2) for chroma in both]
        if may_be_monochrome and min(np.abs(plane).max() for plane in planes) < 1:
            return True
        tints = [plane.mean(axis=0) for plane in planes]
        if np.abs(tints[0] - tints[1]).max() > 14 + 0.3 * np.abs(tints).max():
            return False
        weak, strong = sorted((p - tint for p, tint in zip(planes, tints, strict=True)), key=_rms)
        fading = (weak * strong).mean() / (_rms(strong) ** 2 + 0.01)
        if _rms(strong) > 2 and fading < 0.3 and not may_be_monochrome:
            return False
        return _rms(weak - max(0, fading) * strong) < 2 + 0.3 * _rms(strong)


def _own_blur(sketch: Sketch) -> float:
    """In the sketch's pixels."""
    return 0.5 * max(1, 140 / sketch.detail)


def _rms(values: Floats) -> float:
    return float(np.sqrt((values * values).mean()))
