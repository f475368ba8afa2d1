"""Colours as the eye spaces them, their histograms, and which of them are a plain backdrop."""

import itertools

import numpy as np

from ..runtime.arrays import Floats, Ids, Pixels

SIDE = 48  # A picture's colours are judged from this many pixels across and down.
BINS = np.array([6, 11, 11])  # Lightness, green to red, and blue to yellow.
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_STRIDES = np.array([BINS[1] * BINS[2], BINS[2], 1])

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

_GRID = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
_RIM = np.stack([side.ravel() for side in (_GRID[:2], _GRID[-2:], _GRID.T[:2], _GRID.T[-2:])])
_PLACES = np.stack(np.divmod(_GRID.ravel(), SIDE), axis=1).astype(np.float64)
_PLAIN = 0.025  # The Oklab distance within which a backdrop's pixels lie.
_BACKDROP_WEIGHT = 0.01


def sampled(pixels: Pixels) -> Pixels:
    """(SIDE * SIDE, 3) single pixels, as averages would mix stripes into colours of their own."""
    import cv2

    small = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
    return np.asarray(small, np.uint8).reshape(-1, 3)


def oklab(colours: Pixels) -> Floats:
    return np.asarray(np.cbrt((_LIGHT[colours] + _FLARE) @ _TO_CONES.T) @ _TO_OKLAB.T)


def with_shades(colours: Pixels) -> Floats:
    """In Oklab. Nothing is evenly lit, so each colour stands for a darker and a lighter one too."""
    return np.asarray((oklab(colours)[:, None] + _SHADES).reshape(-1, 3))


def in_cube(lab: Floats) -> Floats:
    """(n, 3) from 0 to 1: lightness, and a tint that tells hues apart more than their strengths."""
    lightness, black = lab[:, :1], _FLARE ** (1 / 3)
    tint = lab[:, 1:] / np.sqrt(lightness)  # Shade takes less from it this way.
    tint /= np.sqrt(np.square(tint).sum(axis=1, keepdims=True) + _VIVID**2)
    return np.hstack([(lightness - black) / (1 - black), (tint + 1) / 2]).clip(0, 1 - 1e-6)


def bins_around(lab: Floats) -> tuple[Ids, Floats]:
    """For each of (n, 3) colours: the eight bins around it, and its share in each."""
    low, beyond = np.divmod(in_cube(lab) * (BINS - 1), 1)
    light, red, yellow = np.stack([1 - beyond, beyond]).transpose(2, 0, 1)
    shares = (light[:, None, None] * red[:, None] * yellow).reshape(8, -1)
    return (_CORNERS @ _STRIDES)[:, None] + (low @ _STRIDES).astype(np.int64), shares


def histogram(bins: Ids, shares: Floats) -> Floats:
    return np.asarray(np.bincount(bins.ravel(), shares.ravel(), BINS.prod()) / shares.sum())


def pixel_weights(lab: Floats) -> Floats:
    """How much each `sampled` pixel counts, summing to 1. All are equal but on a plain backdrop.

    A backdrop is one flat colour that fills most of the rim and reaches every side, which a sky or
    the dark half of a sunset does not. What stands on it counts most near its own middle.
    """
    backdrop = np.sort(lab[_RIM.ravel()], axis=0)[_RIM.size // 2]

    def plainness(some: Floats) -> Floats:
        return np.asarray(np.exp(-np.square(np.square(some - backdrop).sum(axis=-1) / _PLAIN**2)))

    sides = plainness(lab[_RIM]).mean(axis=1)
    # Ramps, so that two copies of a doubtful picture are never weighed in opposite ways.
    sure = np.interp(sides.mean(), (0.5, 0.7), (0, 1)) * np.interp(sides.min(), (0.03, 0.2), (0, 1))
    even = np.full(len(lab), (1 - sure) / len(lab))
    if not sure:
        return even
    is_plain = plainness(lab)
    subject = 1 - is_plain + 1e-9
    away = np.square(_PLACES - np.average(_PLACES, axis=0, weights=subject))
    bell = np.exp(-0.5 * (away / (np.average(away, axis=0, weights=subject) + 1)).sum(axis=1))
    weights = subject * bell / np.average(bell, weights=subject) + _BACKDROP_WEIGHT * is_plain
    return np.asarray(even + sure * weights / weights.sum())
