"""What a thumbnail's layout tells: a photo set in a frame or a screen, or a page of print."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...runtime.arrays import Mask, Pixels

_PLAIN_LEVELS = 6  # How far a thumbnail's compression moves a plain ground.
_LEAST_INSET = 0.2  # Of the thumbnail's side.
_WIDEST_PHONE = 0.6  # Its width over its height.

Box = tuple[slice, slice]  # Rows and columns.


def inset_boxes(grey: NDArray[np.uint8]) -> list[Box]:
    """Where a photo may lie within the thumbnail."""
    box = _filled_box(grey)
    height, width = grey.shape
    if box is None or width > _WIDEST_PHONE * height:
        return [box] if box else []
    # A white sky or a dark corner merges with the ground. But a gallery centres a photo, and
    # fills the screen's width with it.
    top = min(box[0].start, height - box[0].stop)
    centred = slice(top, height - top), slice(0, width)
    return [box] if centred == box or top == 0 else [box, centred]


def _filled_box(grey: NDArray[np.uint8]) -> Box | None:
    """That of a photo that has a plain ground on two opposite sides, if any.

    A little writing on the ground does not matter, so a phone's clock and buttons are passed over.
    """
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    counts = np.convolve(np.bincount(rim, minlength=256), np.ones(5), "same")
    if counts.max() < 0.25 * len(rim):
        return None
    ground = int(counts.argmax())
    filled = (grey < ground - _PLAIN_LEVELS) | (grey > ground + _PLAIN_LEVELS)
    rows = _longest_run(filled.mean(axis=1) > 0.25)
    if rows.stop - rows.start < _LEAST_INSET * min(grey.shape):
        return None
    columns = _longest_run(filled[rows].mean(axis=0) > 0.25)
    if columns.stop - columns.start < _LEAST_INSET * grey.shape[1]:
        return None
    has_margins = (
        run.start > 0 and run.stop < length
        for run, length in zip((rows, columns), grey.shape, strict=True)
    )
    return (rows, columns) if any(has_margins) else None


def _longest_run(flags: Mask) -> slice:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    start, stop = max(edges.tolist(), key=lambda run: run[1] - run[0], default=(0, 0))
    return slice(start, stop)


def is_print(thumbnail: Pixels) -> bool:
    """Whether it is mostly plain ground with thin strokes, as a document or a screen is.

    There a few pixels can change the meaning, so no difference counts as a mere mark.
    """
    grey = np.asarray(cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY), np.uint8)
    reach, neighbours = np.ones((7, 7), np.uint8), np.ones((5, 5), np.uint8)
    for wiping in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN):  # Dark ink on light, then light on dark.
        ground = cv2.morphologyEx(grey, wiping, reach)
        unevenness = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, neighbours)
        is_plain = unevenness <= _PLAIN_LEVELS
        is_paper = (unevenness <= 2).mean() > 0.5  # A wall or a floor is never so even.
        ink = cv2.absdiff(ground, grey) > 20
        if is_paper and (ink & is_plain).sum() > max(0.4 * ink.sum(), 10):
            return True
    return False
