"""The colour view: a soft histogram of Lab colours, the middle of the picture counting more."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Pixels
from . import inputs
from .definition import Colour, Definition

_SIDE = 48
_BINS = np.array([5, 13, 13])
_LOWEST = np.array([0, -84, -84])
_HIGHEST = np.array([100, 84, 84])
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_BELL = np.exp(-0.5 * (np.linspace(-1, 1, _SIDE) / 0.45) ** 2)
_CENTRE_WEIGHTS = np.outer(_BELL, _BELL).ravel()


def _histogram(pixels: Pixels, weights: Floats) -> Floats:
    """Each pixel is shared among the eight bins around it."""
    import cv2

    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    place = np.clip((lab - _LOWEST) / (_HIGHEST - _LOWEST), 0, 1 - 1e-6) * (_BINS - 1)
    bins = place.astype(int)[:, None] + _CORNERS
    shares = (1 - np.abs(bins - place[:, None])).prod(axis=2) * weights[:, None]
    flat = np.ravel_multi_index(tuple(bins.reshape(-1, 3).T), tuple(_BINS))
    return np.sqrt(np.bincount(flat, shares.ravel(), _BINS.prod())).astype(np.float32)


def _picture_features(pixels: Pixels) -> Floats:
    return _histogram(inputs.resized(pixels, _SIDE, _SIDE), _CENTRE_WEIGHTS)


def _palette_features(colours: Sequence[Colour]) -> Floats:
    return _histogram(np.array([colours], np.uint8), np.ones(len(colours), np.float32))[None]


def _render(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    return inputs.resized(inputs.resized(pixels, 12, 12), width, height)


COLOUR = Definition(
    label="Colour",
    version=1,
    prepare=_picture_features,
    render=_render,
    network=None,
    bits=1024,
    close=0.3,
    palette_features=_palette_features,
)
