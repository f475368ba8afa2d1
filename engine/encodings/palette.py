"""The main colours of a picture, as a person would name them."""

from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats, Ids, Pixels
from . import colours
from .definition import Colour

_SPREAD = 0.13  # Within this distance, shades count as one colour.
_SMALLEST_SHARE = 0.03


class Palette(NamedTuple):
    colours: list[Colour]  # The commonest first.
    shares: list[float]  # As the colour view counts them.
    nearest: Ids  # For each of `colours.sampled`, the colour that it belongs to.
    without_backdrop: list[Colour]


def palette_of(pixels: Pixels, count: int = 5) -> Palette:
    """Up to `count` distinct colours. A plain backdrop hardly counts, as in the colour view."""
    sample = colours.sampled(pixels)
    lab = colours.oklab(sample)
    weights, places = colours.pixel_weights(lab), _as_named(lab)
    squares = _squared_distances(places[::7], places)
    near = (squares < _SPREAD**2).astype(np.float32)
    # A small red door is named sooner than as much of a grey wall.
    left = weights * (1 + np.minimum(np.hypot(lab[:, 1], lab[:, 2]) / 0.15, 1) ** 2)
    seeds: list[int] = []
    while len(seeds) < count:
        found = near @ left.astype(np.float32)
        if seeds and found.max() < _SMALLEST_SHARE:
            break
        seeds.append(int(found.argmax()))
        left[squares[seeds[-1]] < (1.5 * _SPREAD) ** 2] = 0
    nearest = squares[seeds].argmin(axis=0)
    shares = np.bincount(nearest, weights, len(seeds))
    order = np.argsort(-shares, kind="stable")
    members = [(nearest == one) * near[seeds[one]] * weights for one in order]
    named = [_as_remembered(sample, lab, each) for each in members]
    counts = shares >= 0.4 * np.bincount(nearest, minlength=len(seeds)) / len(nearest)
    in_front = [colour for colour, one in zip(named, order, strict=True) if counts[one]]
    return Palette(named, shares[order].tolist(), np.argsort(order)[nearest], in_front)


def _as_named(lab: Floats) -> Floats:
    """Light and shade are not two colours, but black, grey and white are."""
    places = colours.in_cube(lab)
    strength = 2 * np.hypot(places[:, 1] - 0.5, places[:, 2] - 0.5)
    places[:, 1:] = 0.6 * places[:, 1:] + 2 * lab[:, 1:]  # Sand is not yellow either.
    places[:, 0] = (places[:, 0] - 0.6) * (0.85 - 0.3 * strength)
    return places.astype(np.float32)


def _squared_distances(some: Floats, others: Floats) -> Floats:
    lengths = np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.asarray(lengths - 2 * some @ others.T)


def _as_remembered(sample: Pixels, lab: Floats, weights: Floats) -> Colour:
    """A thing's colour is that of its lit and vivid parts. The mean of all would be muddy."""
    lightness = np.average(lab[:, 0], weights=weights)
    appeal = np.hypot(lab[:, 1], lab[:, 2]) + (lightness - 0.4) * lab[:, 0]
    weights = weights * np.exp(25 * (appeal - appeal[weights > 0].max()))
    red, green, blue = np.rint(np.average(sample, axis=0, weights=weights)).astype(int).tolist()
    return red, green, blue
