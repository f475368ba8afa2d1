"""The main colours of a picture, for the user to see and edit."""

import numpy as np

from ..runtime.arrays import Pixels
from . import inputs
from .definition import Colour

_SIDE = 48
_SPREAD = 14.0  # Lab distance within which shades count as one colour.
_SMALLEST_SHARE = 0.02
_BACKDROP_SHARE = 0.8  # Of the picture's rim.


def dominant_colours(pixels: Pixels, count: int = 5) -> list[Colour]:
    """Up to `count` distinct colours, the commonest first, the middle counting more.

    A plain backdrop is left out, as the colour view hardly counts it.
    """
    import cv2

    small = inputs.resized(pixels, _SIDE, _SIDE)
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    lab = lab * np.array([0.6, 1, 1], np.float32)  # Light and shade are not two colours.
    bell = np.exp(-2 * np.linspace(-1, 1, _SIDE) ** 2)
    weights = np.outer(bell, bell).ravel() / bell.sum() ** 2
    candidates = lab[::7]
    squares = (candidates**2).sum(axis=1)[:, None] - 2 * candidates @ lab.T + (lab**2).sum(axis=1)
    near = squares < _SPREAD**2
    rim = np.pad(np.zeros((_SIDE - 2, _SIDE - 2), bool), 1, constant_values=True).ravel()
    colours: list[Colour] = []
    backdrop: list[Colour] = []
    while len(colours) < count:
        shares = near @ weights
        best = shares.argmax()
        if (colours or backdrop) and shares[best] < _SMALLEST_SHARE:
            break
        mean = np.average(small.reshape(-1, 3), axis=0, weights=weights * near[best])
        found = backdrop if near[best, rim].mean() > _BACKDROP_SHARE else colours
        found.append((round(mean[0]), round(mean[1]), round(mean[2])))
        weights[squares[best] < (1.4 * _SPREAD) ** 2] = 0
    return colours or backdrop
