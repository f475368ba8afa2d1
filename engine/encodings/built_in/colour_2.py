"""The colour view: a soft histogram of the picture's colours, wherever they lie."""

from collections.abc import Sequence

import numpy as np

from ...runtime.arrays import Floats, Pixels
from .. import colours, inputs
from ..definition import Colour, Definition, Scale
from ..palette import palette_of

_STEPS = np.arange(colours.BINS[1])
_BLUR = np.exp(-0.5 * (np.subtract.outer(_STEPS, _STEPS) / 0.45) ** 2)  # Across nearby tints.


def _features(lab: Floats, weights: Floats | float = 1) -> Floats:
    bins, shares = colours.bins_around(lab)
    histogram = colours.histogram(bins, shares * weights).reshape(colours.BINS)
    return np.sqrt(_BLUR @ histogram @ _BLUR, dtype=np.float32).ravel()


def _picture_features(pixels: Pixels) -> Floats:
    lab = colours.oklab(colours.sampled(pixels))
    return _features(lab, colours.pixel_weights(lab))


def _palette_features(palette: Sequence[Colour]) -> Floats:
    return _features(colours.with_shades(np.array(palette, np.uint8)))[None]


def _render(pixels: Pixels) -> Pixels:
    """Its colours in bands, each as wide as it counts, since their places mean nothing here."""
    height, width = pixels.shape[:2]
    sample, palette = colours.sampled(pixels), palette_of(pixels)
    lab = colours.oklab(sample)
    order = np.lexsort((lab[:, 0], palette.nearest))
    ends = np.cumsum(colours.pixel_weights(lab)[order])
    picked = order[np.searchsorted(ends, (np.arange(24 * 24) + 0.5) / (24 * 24))]
    return inputs.resized(sample[picked].reshape(24, 24, 3).swapaxes(0, 1), width, height)


ENCODING = Definition(
    lane="colour",
    generation=2,
    label="Colour",
    prepare=_picture_features,
    render=_render,
    network=None,
    bits=1024,
    scale=Scale(0.17, 0.28, 0.37, 0.5),
    asked_scale=Scale(0.37, 0.43, 0.465, 0.495),
    palette_features=_palette_features,
)
