"""What an edit changed in a picture, or else that the two are different pictures."""

from typing import NamedTuple

import cv2
import numpy as np

from ...runtime.arrays import Floats, Mask, Pixels
from .alignment import SAME_FRAME, turned
from .overlay import Match

_WORKING_SIDE = 1600  # Enough to read a page's small print.
_ALIGNING_SIDE = 400
_LEAST_CHANGE = 24  # Levels, by which a pixel must differ once tone and sharpness are matched.
_LEAST_MARK = 6  # Pixels.
_BOLD = 70  # Levels. A fainter change may be left over from sharpening, in either picture.
_MOST_BALANCE = 0.1
_LEAST_LEAD = 10  # Levels of local contrast, for a place to be plainly busier in one picture.


class _Marks(NamedTuple):
    is_one_sided: bool
    are_on_first: bool
    are_clear: bool  # They are no mere remains of sharpening.


class Edit(NamedTuple):
    change: str  # Such as "cropped".
    first_is_source: bool | None  # None where the pixels cannot tell.


def describe_edit(first: Pixels, second: Pixels, match: Match, is_print: bool) -> Edit | None:
    """None where each shows something that the other does not, or a thing has another colour."""
    second = np.ascontiguousarray(turned(second, match.turn))
    inner, outer = (first, second) if match.first_is_inner else (second, first)
    is_framed = match.is_inset or _is_frame(outer, match.warp)
    is_cut_out = _rim_is_like(inner, outer)
    inner, outer, warp = _laid_together(inner, outer, match.warp)
    if _is_recoloured(inner, outer):
        return None
    marks = _marks(inner, outer)
    if marks and (is_print or not marks.is_one_sided):
        return None

    def edit(change: str, inner_is_source: bool) -> Edit:
        return Edit(change, inner_is_source == match.first_is_inner)

    if is_framed and is_cut_out:  # The ground around a product may have been added or cut away.
        return Edit("cropped or framed", None)
    if is_framed:
        return edit("framed", inner_is_source=True)
    if np.linalg.det(warp[:, :2]) < 0.98:
        return edit("cropped", inner_is_source=False)
    if marks and marks.are_clear:
        return edit("marked", inner_is_source=not marks.are_on_first)
    if _is_grey(inner) != _is_grey(outer):
        return edit("made grey", inner_is_source=_is_grey(outer))
    return Edit("turned" if match.turn else "toned or retouched", None)


def _laid_together(inner: Pixels, outer: Pixels, warp: Floats) -> tuple[Pixels, Pixels, Floats]:
    """The part that both show, at the resolution of the coarser one, and the exact warp."""
    extent = np.linalg.norm(warp[:, :2] * np.array(outer.shape[1::-1])[:, None], axis=0)
    scale = min(1, *extent / inner.shape[1::-1], _WORKING_SIDE / max(inner.shape))
    size = np.maximum(np.rint(np.multiply(inner.shape[1::-1], scale)), 1)
    inner = _resized(inner, size)
    outer = _resized(outer, size / np.linalg.norm(warp[:, :2], axis=0))
    if warp is SAME_FRAME and np.abs(_grey(inner) - _grey(outer)).mean() < 1:
        return inner, outer, warp
    warp = _aligned(inner, outer, warp)
    outer = cv2.warpAffine(
        outer,
        _between_pixels(warp, inner, outer),
        inner.shape[1::-1],
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    ).astype(np.uint8)
    # Frames, and the blank corners of a straightened picture, disturb the rim.
    rim = 0 if np.abs(warp - SAME_FRAME).max() < 0.002 else min(inner.shape[:2]) // 25
    inside = np.s_[rim : len(inner) - rim, rim : inner.shape[1] - rim]
    return inner[inside], outer[inside], warp


def _aligned(inner: Pixels, outer: Pixels, warp: Floats) -> Floats:
    """The thumbnails' warp, made exact to a fraction of a pixel."""
    scale = min(1, _ALIGNING_SIDE / max(inner.shape))
    small, large = (_grey(_resized(p, np.multiply(p.shape[1::-1], scale))) for p in (inner, outer))
    rim = min(small.shape) // 20
    start = _between_pixels(warp, small, large)
    start[:, 2] += rim * start[:, :2].sum(axis=1)
    template = small[rim : len(small) - rim, rim : small.shape[1] - rim]
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4
    try:
        _, found = cv2.findTransformECC(template, large, start, cv2.MOTION_AFFINE, stop)
    except cv2.error:  # It did not converge, as on a blank picture.
        return warp
    exact = np.asarray(found, np.float32)
    exact[:, 2] += 0.5 - (rim + 0.5) * exact[:, :2].sum(axis=1)
    exact = exact * [*small.shape[::-1], 1] / np.array(large.shape[::-1])[:, None]
    return np.asarray(exact, np.float32) if np.abs(exact - warp).max() < 0.03 else warp


def _between_pixels(warp: Floats, inner: Pixels | Floats, outer: Pixels | Floats) -> Floats:
    """A warp between coordinates from 0 to 1, as one between the two pictures' pixels."""
    moved = warp * np.array(outer.shape[1::-1])[:, None] / [*inner.shape[1::-1], 1]
    moved[:, 2] += moved[:, :2].sum(axis=1) / 2 - 0.5
    return np.asarray(moved, np.float32)


def _marks(first: Pixels, second: Pixels) -> _Marks | None:
    """The places that differ once tone and sharpness are matched, if there are any."""
    soft = [
        np.asarray(cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 0.8), np.float32)
        for pixels in (first, second)
    ]
    greys = [_grey(pixels) for pixels in soft]
    # Toning may lose what cannot be brought back, so each picture is tried as the source.
    tries = [(_retoned(soft[0], greys[1]), greys[1]), (greys[0], _retoned(soft[1], greys[0]))]
    one, other = min(tries, key=lambda pair: np.abs(pair[0] - pair[1]).clip(0, 12).mean())
    nearby = np.ones((3, 3), np.uint8)
    edges = [cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, nearby) for grey in (one, other)]
    changed = np.abs(one - other) > _LEAST_CHANGE + 0.25 * np.minimum(*edges)
    contrast = np.asarray(cv2.dilate(np.minimum(*edges), nearby), np.float32)
    spot = _faint_spot(one - other, contrast)
    is_faint = changed.sum() < _LEAST_MARK
    if is_faint and not spot.any():
        return None
    changed = spot if is_faint else changed
    around = cv2.dilate(changed.astype(np.uint8), nearby) > 0
    sharper, brighter = (edges[0] - edges[1])[around], (one - other)[changed]
    # One mark brings all the new edges to one picture. If it is see-through, it also only
    # lightens or only darkens. Two captions, or two amounts, do neither.
    is_one_sided = min(_balance(sharper), _balance(brighter)) < _MOST_BALANCE
    # A faint caption weighs little beside a bold one, so separate places are also asked one by one.
    lead = cv2.blur(edges[0] - edges[1], (max(one.shape) // 24 + 1,) * 2)[changed]
    fewer, more = sorted(int((side > _LEAST_LEAD).sum()) for side in (lead, -lead))
    is_one_sided &= fewer < max(_LEAST_MARK, 0.05 * more)
    # Toning also leaves spots, where it burns out a highlight or fills a shadow.
    is_lone_spot = spot.sum() > 5 * _LEAST_MARK and np.abs(greys[0] - greys[1]).mean() < 1.5
    return _Marks(
        bool(is_one_sided or is_faint or changed.sum() < 3 * _LEAST_MARK),
        are_on_first=bool((sharper**3).sum() > 0),
        are_clear=bool(np.abs(brighter).max() > _BOLD or (is_one_sided and is_lone_spot)),
    )


def _faint_spot(difference: Floats, contrast: Floats) -> Mask:
    """Where two pictures differ far more than they do along their other edges."""
    misfit = np.sqrt(cv2.blur(difference**2, (3, 3)).clip(0)) / (1 + contrast / 40)
    usual = np.quantile(misfit[contrast >= np.quantile(contrast[::3, ::3], 0.9)], 0.95)
    return np.asarray(misfit > max(3, 3.2 * usual))


def _balance(values: Floats) -> float:
    """From 0, where all values have one sign, to 1, where both signs have the same energy."""
    low, high = sorted(
        float(np.square(part).sum()) for part in (values.clip(0), values.clip(max=0))
    )
    return low / max(high, 1e-9)


def _retoned(colours: Floats, target: Floats) -> Floats:
    """`colours` as grey, with the tone curves and the sharpness that best give `target`."""
    grey = _grey(colours) / 128 - 1
    terms = [np.ones_like(grey), grey**2, grey**3, *np.moveaxis(colours / 128 - 1, 2, 0)]
    terms += [cv2.GaussianBlur(grey, (0, 0), blur) for blur in (1, 2.5)]
    step = 1 + max(grey.shape) // 160
    sample = np.stack([term[::step, ::step].ravel() for term in terms], axis=1).astype(float)
    wanted = target[::step, ::step].ravel()
    weights = np.ones(len(wanted))
    for _ in range(3):  # Marked pixels fit badly, and count less in each round.
        weighted = sample.T * weights
        fit = np.linalg.solve(weighted @ sample + 1e-3 * np.eye(len(terms)), weighted @ wanted)
        weights = 1 / (1 + ((sample @ fit - wanted) / 8) ** 2)
    return np.asarray(sum(float(share) * term for share, term in zip(fit, terms, strict=True)))


def _is_frame(outer: Pixels, warp: Floats) -> bool:
    """Whether all that lies around the inner picture is one plain colour, on opposite sides."""
    grey = _grey(_resized(outer, (200, 200)))
    (left, right), (top, bottom) = np.rint(200 * warp @ [[0, 1], [0, 1], [1, 1]]).astype(int)
    if min(left, 200 - right) < 2 and min(top, 200 - bottom) < 2:
        return False
    around = np.ones(grey.shape, bool)
    around[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = False
    return bool((np.abs(grey[around] - np.median(grey[around])) < 6).mean() > 0.9)


def _rim_is_like(inner: Pixels, outer: Pixels) -> bool:
    """Whether most of the inner picture's edge has the colour of the outer one's."""
    greys = (_grey(_resized(pixels, (100, 100))) for pixels in (inner, outer))
    own, ground = (np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]) for grey in greys)
    return bool((np.abs(own - np.median(ground)) < 6).mean() > 0.5)


def _is_recoloured(first: Pixels, second: Pixels) -> bool:
    """An edit tones the whole picture. Here a coloured thing changed, and what is grey did not."""
    one, other = (
        cv2.cvtColor(_resized(pixels, (48, 48)) / np.float32(255), cv2.COLOR_RGB2Lab).reshape(-1, 3)
        for pixels in (first, second)
    )
    tints = [lab[:, 1] + 1j * lab[:, 2] for lab in (one, other)]
    coloured = np.maximum(*np.abs(tints)) > 20
    if coloured.mean() < 0.02 or _is_grey(first) or _is_grey(second):
        return False
    hue_change = np.degrees(np.abs(np.angle(tints[0] * tints[1].conj())))
    change = np.linalg.norm(one - other, axis=1)
    elsewhere = np.median(change[~coloured]) if (~coloured).mean() > 0.1 else np.inf
    is_other_hue = np.quantile(hue_change[coloured], 0.75) > 30 + 4 * min(elsewhere, 5)
    return bool(is_other_hue or np.median(change[coloured]) > 18 + 3 * elsewhere)


def _is_grey(pixels: Pixels) -> bool:
    small = _resized(pixels, (48, 48))
    return bool(np.quantile(np.ptp(small, axis=2), 0.98) <= 2)


def _resized(pixels: Pixels, size: Floats | tuple[int, int]) -> Pixels:
    width, height = (max(1, round(float(length))) for length in size)
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _grey(pixels: Pixels | Floats) -> Floats:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)
