"""The first colour encoding: a histogram in which the middle counts most, and the rim least."""

from collections.abc import Sequence

import numpy as np

from ...runtime.arrays import Floats, Pixels
from .. import colours, inputs
from ..definition import Colour, Definition, Scale

_FROM_MIDDLE = np.abs((np.arange(colours.SIDE) + 0.5) * 2 / colours.SIDE - 1)
_MIDDLE = np.exp(-0.5 * np.add.outer(_FROM_MIDDLE**2, _FROM_MIDDLE**2) / 0.4**2).ravel()
_RIM = (np.maximum.outer(_FROM_MIDDLE, _FROM_MIDDLE) > 0.88).ravel()
_RIM_DOUBT = 8  # A colour as common on the rim as in the middle counts a ninth as much,
_LEAST_SHARE = 0.02  # and any colour at least this much.


def _picture_features(pixels: Pixels) -> Floats:
    bins, shares = colours.bins_around(colours.oklab(colours.sampled(pixels)))
    middle = colours.histogram(bins, shares * _MIDDLE)
    rim = colours.histogram(bins[:, _RIM], shares[:, _RIM])
    of_subject = middle / (middle + _RIM_DOUBT * rim + 1e-9)
    return np.sqrt(middle * (_LEAST_SHARE + of_subject), dtype=np.float32)


def _palette_features(palette: Sequence[Colour]) -> Floats:
    shades = colours.with_shades(np.array(palette, np.uint8))
    return np.sqrt(colours.histogram(*colours.bins_around(shades)), dtype=np.float32)[None]


def _render(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    return inputs.resized(inputs.resized(pixels, 12, 12), width, height)


ENCODING = Definition(
    lane="colour",
    label="Colour",
    prepare=_picture_features,
    render=_render,
    network=None,
    bits=1024,
    scale=Scale(0.17, 0.28, 0.37, 0.5),
    asked_scale=Scale(0.37, 0.43, 0.465, 0.495),
    palette_features=_palette_features,
)
