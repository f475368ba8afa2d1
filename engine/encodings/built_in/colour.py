"""The colour view: a soft histogram of the colours, those of the subject counting most."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...runtime.arrays import Floats, Ids, Pixels
from .. import inputs
from ..definition import Colour, Definition

_SIDE = 48
_BINS = np.array([6, 11, 11])  # Lightness, green to red, and blue to yellow.
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_STRIDES = np.array([_BINS[1] * _BINS[2], _BINS[2], 1])

_FROM_MIDDLE = np.abs((np.arange(_SIDE) + 0.5) * 2 / _SIDE - 1)
_MIDDLE = np.exp(-0.5 * np.add.outer(_FROM_MIDDLE**2, _FROM_MIDDLE**2) / 0.4**2).ravel()
_RIM = (np.maximum.outer(_FROM_MIDDLE, _FROM_MIDDLE) > 0.88).ravel()
_RIM_DOUBT = 8  # A colour as common on the rim as in the middle counts a ninth as much,
_LEAST_SHARE = 0.02  # and any colour at least this much.

# Ottosson's Oklab. In CIELAB a vivid blue has the hue of a dull purple.
_SIGNAL = np.arange(256) / 255
_LIGHT = np.where(_SIGNAL <= 0.04045, _SIGNAL / 12.92, ((_SIGNAL + 0.055) / 1.055) ** 2.4)
_TO_CONES = np.array([[0.4122, 0.5363, 0.0515], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
_TO_OKLAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)
_FLARE = 0.005  # Added light, without which the noise in black would have a hue.
_VIVID = 0.08  # The chroma beyond which more of it changes little.
_SHADES = np.array([[-0.1, 0, 0], [0, 0, 0], [0.1, 0, 0]])


def _oklab(colours: Pixels) -> Floats:
    return np.asarray(np.cbrt((_LIGHT[colours] + _FLARE) @ _TO_CONES.T) @ _TO_OKLAB.T)


def _bins(oklab: Floats) -> tuple[Ids, Floats]:
    """For each of (n, 3) colours: the eight bins around it, and its share in each."""
    lightness, black = oklab[:, :1], _FLARE ** (1 / 3)
    tint = oklab[:, 1:] / np.sqrt(lightness)  # Shade takes less from it this way.
    tint /= np.sqrt(np.square(tint).sum(axis=1, keepdims=True) + _VIVID**2)
    place = np.hstack([(lightness - black) / (1 - black), (tint + 1) / 2]).clip(0, 1 - 1e-6)
    low, beyond = np.divmod(place * (_BINS - 1), 1)
    light, red, yellow = np.stack([1 - beyond, beyond]).transpose(2, 0, 1)
    shares = (light[:, None, None] * red[:, None] * yellow).reshape(8, -1)
    return (_CORNERS @ _STRIDES)[:, None] + (low @ _STRIDES).astype(np.int64), shares


def _histogram(bins: Ids, shares: Floats) -> Floats:
    return np.asarray(np.bincount(bins.ravel(), shares.ravel(), _BINS.prod()) / shares.sum())


def _picture_features(pixels: Pixels) -> Floats:
    import cv2

    # Single pixels, since averages would mix stripes into colours that are not there.
    small = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)
    bins, shares = _bins(_oklab(np.asarray(small, np.uint8).reshape(-1, 3)))
    middle, rim = _histogram(bins, shares * _MIDDLE), _histogram(bins[:, _RIM], shares[:, _RIM])
    of_subject = middle / (middle + _RIM_DOUBT * rim + 1e-9)
    return np.sqrt(middle * (_LEAST_SHARE + of_subject), dtype=np.float32)


def _palette_features(colours: Sequence[Colour]) -> Floats:
    """Nothing is evenly lit, so each colour stands for a darker and a lighter one too."""
    shades = (_oklab(np.array(colours, np.uint8))[:, None] + _SHADES).reshape(-1, 3)
    return np.sqrt(_histogram(*_bins(shades)), dtype=np.float32)[None]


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
    close=0.3,
    palette_features=_palette_features,
)
