"""The main colours of a picture, as a person would name them."""

from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats, Ids, Pixels
from . import colours
from .definition import Colour

_SPREAD = 0.13  # Within this distance, shades count as one colour.
_SMALLEST_SHARE = 0.03
_CANDIDATES = 329
_JOINT_COUNT = 8


class Palette(NamedTuple):
    colours: list[Colour]  # The commonest first.
    shares: list[float]  # As the colour view counts them.
    nearest: Ids  # For each of `colours.sampled`, the colour that it belongs to.
    without_backdrop: list[Colour]


def palette_of(pixels: Pixels, count: int = 5) -> Palette:
    """Up to `count` distinct colours. A plain backdrop hardly counts, as in the colour view."""
    sample = colours.sampled(pixels)
    return _palette(sample, colours.pixel_weights(colours.oklab(sample)), count)


def joint_palette(
    first: Pixels, second: Pixels
) -> tuple[list[Colour], list[tuple[float, float]], Ids]:
    """Two pictures' colours, the most shared first; their shares in each; and a map of each."""
    samples = [colours.sampled(pixels) for pixels in (first, second)]
    weights = [colours.pixel_weights(colours.oklab(sample)) for sample in samples]
    palette = _palette(np.concatenate(samples), np.concatenate(weights) / 2, _JOINT_COUNT)
    maps = palette.nearest.reshape(2, -1)
    count = len(palette.colours)
    shares = np.array([np.bincount(maps[n], weights[n], count) for n in (0, 1)])
    order = np.lexsort((-shares.sum(axis=0), -shares.min(axis=0).round(2)))
    return (
        [palette.colours[index] for index in order],
        [(ours, theirs) for ours, theirs in shares.T[order].tolist()],
        np.argsort(order)[maps].reshape(2, colours.SIDE, colours.SIDE),
    )


def _palette(sample: Pixels, weights: Floats, count: int) -> Palette:
    lab = colours.oklab(sample)
    places = _as_named(lab)
    squares = _squared_distances(places[:: len(places) // _CANDIDATES], places)
    near = (squares < _SPREAD**2).astype(np.float32)
    # A small red door is named sooner than as much of a grey wall.
    left = weights * (1 + np.minimum(np.hypot(lab[:, 1], lab[:, 2]) / 0.15, 1) ** 2)
    seeds: list[int] = []
    while len(seeds) < count:
        found = near @ left.astype(np.float32)
        if seeds and found.max() < _SMALLEST_SHARE * colours.SIDE**2 / len(lab):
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
