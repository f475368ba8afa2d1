"""Whether two pictures show the same place or object, by local features that lie alike in both.

A place is a complex number here, x + iy, so that a turn with a zoom is one multiplication.
Places and lengths are in pixels of the thumbnail, however large the picture is.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..encodings.coder import unit
from ..media.file_types import WHOLE, Box
from ..media.thumbnail import THUMBNAIL_SIDE, thumbnail_pixels
from ..runtime.arrays import Floats, Ids, Mask, Pixels

Places = NDArray[np.complex64]

_POINTS = 700
_RATIO = 0.92  # A match is this much nearer than the runner-up, at least.
_PIXELS, _BEND = 4, 0.1  # A point may be this far off, and more by this share of its reach.
_TWIST = 0.45  # How far a point's own turn, in radians, and the log of its zoom may be off.
_GUESSES = 3
_FINE = 4.5  # Larger points describe an outline, which two daisies or two sandals share.
_HINT = 4
SURE_POINTS = 6  # Five agree by chance in one of some hundreds of pairs.
_CELL = 16
_LEAST_SHARED = 0.25  # Of the cells with detail, where the points fit as exactly as a stamp does.


class Features(NamedTuple):
    places: Places
    frames: Places  # Each point's size and direction.
    descriptors: NDArray[np.uint8]  # RootSIFT.
    grey: NDArray[np.uint8]  # At the size of the thumbnail.


class Match(NamedTuple):
    """A place p of the first picture lies at `zoom * p + shift` in the second."""

    zoom: complex
    shift: complex
    first: Places  # The points that agree.
    second: Places
    fine_points: int  # Of those, the ones that are details. 0 where they fit too roughly.
    box: Box = WHOLE  # Where the first picture lies in the second, which it may reach beyond.

    @property
    def is_sure(self) -> bool:
        """Otherwise it is a hint that deserves a closer look."""
        return self.fine_points >= SURE_POINTS

    @property
    def is_sure_after_a_hint(self) -> bool:
        """For a closer look, where the hint that led to it counts as one point."""
        return self.fine_points >= SURE_POINTS - 1

    def moved(self, places: Places) -> Places:
        return np.asarray(self.zoom * places + self.shift, np.complex64)


def features_of(pixels: Pixels) -> Features:
    """Tuned for thumbnails, which hold few strong points: faint and fine ones count too."""
    scale = max(1, max(pixels.shape[:2]) / THUMBNAIL_SIDE)
    finder = cv2.SIFT.create(round(_POINTS * scale), contrastThreshold=0.004, sigma=1.2)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    points, found = finder.detectAndCompute(grey, None)
    places = np.array([complex(*point.pt) for point in points], np.complex64)
    frames = np.array([p.size * np.exp(1j * np.radians(p.angle)) for p in points], np.complex64)
    counts = np.asarray(found if points else np.zeros((0, 128)), np.float32)
    roots = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    descriptors = np.rint(512 * roots).clip(0, 255).astype(np.uint8)
    return Features(places / scale, frames / scale, descriptors, thumbnail_pixels(np.asarray(grey)))


def match(first: Features, second: Features, inside: bool = False) -> Match | None:
    """None unless enough points agree on one turn, zoom and shift.

    When the first is looked for `inside` the second, even a watermark is a find.
    """
    if min(len(first.places), len(second.places)) < _HINT:
        return None
    ours, theirs = _pairs(first, second)
    found = _agreeing(first, second, ours, theirs)
    if found and not inside and _is_only_stamped(found, first, second):
        # The pictures under the stamp may still match.
        is_apart = abs(found.moved(first.places[ours]) - second.places[theirs]) > _PIXELS
        found = _agreeing(first, second, ours[is_apart], theirs[is_apart])
    return found and found._replace(box=_box_around(found.moved(corners(first)), second))


def corners(picture: Features) -> Places:
    height, width = picture.grey.shape
    return np.array([0, width, width + height * 1j, height * 1j], np.complex64)


def _box_around(places: Places, picture: Features) -> Box:
    x, y = places.real / picture.grey.shape[1], places.imag / picture.grey.shape[0]
    return float(x.min()), float(y.min()), float(np.ptp(x)), float(np.ptp(y))


def _agreeing(first: Features, second: Features, ours: Ids, theirs: Ids) -> Match | None:
    if len(ours) < _HINT:
        return None
    here, there = first.places[ours], second.places[theirs]
    zooms = second.frames[theirs] / first.frames[ours]
    # Each pair alone says how the pictures lie, so every guess can be tried, and none is random.
    reach = (here - here[:, None]) * zooms[:, None]
    agree = abs(reach - (there - there[:, None])) < _PIXELS + 3 * _BEND * abs(reach)
    agree &= abs(zooms / zooms[:, None] - 1) < 1.3 * _TWIST
    guesses = np.argsort(-agree.sum(axis=1), kind="stable")[:_GUESSES]
    is_fine = np.minimum(abs(first.frames[ours]), abs(second.frames[theirs])) < _FINE
    matches = [_refined(here, there, zooms, is_fine, agree[guess]) for guess in guesses]
    return max(
        filter(None, matches), key=lambda one: (one.fine_points, len(one.first)), default=None
    )


def _pairs(first: Features, second: Features) -> tuple[Ids, Ids]:
    """Points that are clearly each other's nearest, one for each spot."""
    ours, theirs = (unit(one.descriptors.astype(np.float32)) for one in (first, second))
    alike = ours @ theirs.T
    rows, columns = np.arange(len(alike)), alike.argmax(axis=1)
    best = alike[rows, columns]
    is_mutual = best >= alike.max(axis=0)[columns]
    alike[rows, columns] = -1
    rows = rows[is_mutual & (1 - best < _RATIO**2 * (1 - alike.max(axis=1)))]
    rows = rows[np.unique(np.round(first.places[rows] / 3), return_index=True)[1]]
    rows = rows[np.unique(np.round(second.places[columns[rows]] / 3), return_index=True)[1]]
    return rows, columns[rows]


def _refined(
    here: Places, there: Places, zooms: Places, is_fine: Mask, agree: Mask
) -> Match | None:
    for looseness in (3, 1.5, 1):
        if agree.sum() < 3:
            return None
        start, end = here[agree].mean(), there[agree].mean()
        before, after = here - start, there - end
        zoom = np.vdot(before[agree], after[agree]) / np.vdot(before[agree], before[agree])
        if not abs(zoom) > 0.05:
            return None
        room = looseness * (_PIXELS + _BEND * abs(zoom * before))
        agree = (abs(zoom * before - after) < room) & (abs(np.log(zooms / zoom)) < _TWIST)
    if agree.sum() < _HINT:
        return None
    here, there, fine = here[agree], there[agree], int(is_fine[agree].sum())
    # Things of one kind agree roughly. So the fewer the points, the more exactly they must fit.
    fits = _misfit(here, there) / max(abs(complex(zoom)), 1) < 0.8 * fine - 2
    return Match(complex(zoom), complex(end - zoom * start), here, there, fine * fits)


def _misfit(here: Places, there: Places) -> float:
    """The typical error that is left by the best affine map, which a view from aside needs."""
    terms = np.stack([here, here.conj(), np.ones_like(here)], axis=1)
    errors = terms @ np.linalg.lstsq(terms, there)[0] - there
    return float(np.linalg.norm(errors) / np.sqrt(len(here) - 3))


def _is_only_stamped(found: Match, first: Features, second: Features) -> bool:
    """A watermark, a date or a frame lies upright and fits exactly, where little else does."""
    steps = found.first[:, None] - found.first, found.second[:, None] - found.second
    # Medians, since a few chance points among the stamp's own would spoil a fit.
    ratios = steps[1][steps[0] != 0] / steps[0][steps[0] != 0]
    zoom = float(np.median(ratios.real))
    offsets = found.second - zoom * found.first
    shift = complex(np.median(offsets.real), np.median(offsets.imag))
    if zoom <= 0 or np.median(abs(offsets - shift)) > max(zoom, 1):
        return False
    ours, theirs = first.grey, second.grey
    if zoom < 1:  # They are compared at the coarser one's size.
        ours, theirs, zoom, shift = theirs, ours, 1 / zoom, -shift / zoom
    warp = np.array([[zoom, 0, shift.real], [0, zoom, shift.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(_detail(theirs, zoom), warp, ours.shape[::-1], flags=flags)
    own = _detail(ours, 1)
    both, own_power, laid_power = (
        cv2.blur(product, (_CELL, _CELL)) for product in (own * laid, own * own, laid * laid)
    )
    has_detail = (laid != 0) & (np.maximum(own_power, laid_power) > 4)
    is_shared = both > 0.3 * (own_power + laid_power)
    return bool((is_shared & has_detail).sum() < _LEAST_SHARED * has_detail.sum())


def _detail(grey: NDArray[np.uint8], zoom: float) -> Floats:
    fine, coarse = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), zoom * s) for s in (1, 3))
    return np.asarray(fine - coarse, np.float32)
