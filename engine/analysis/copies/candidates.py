"""Pairs of pictures that may be copies, found without comparing all pairs or opening any file.

The codes find what looks alike. A hash of the thumbnail finds what lies alike, which the codes
miss among thousands of similar pages, and in a photo that fills only part of a screenshot.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ...media.thumbnail import decode_thumbnail
from ...runtime.arrays import Floats, Ids
from ...runtime.progress import OnProgress
from ..signatures import Signatures
from .layout import inset_boxes, is_print
from .neighbours import near_pairs
from .overlay import look_the_same, match_thumbnails

_FARTHEST_CODES = 0.34  # Unrelated pictures differ in about half of their bits.
_FARTHEST_HASHES = 0.27
_SIDE = 16
_LEAST_LIKENESS = 0.86  # Copies reach 0.88. Each 0.01 lower adds a tenth more pairs to compare.
_SPANS = ((0, 1), (0, 0.88), (0.12, 1), (0.07, 0.93), (0, 0.74), (0.26, 1), (0.14, 0.86))
_PAIRS_AT_ONCE = 1024


class Outlines(NamedTuple):
    """What is kept of many thumbnails. One with an inset photo has further entries, for that."""

    owners: Ids  # For each entry, the place of its thumbnail.
    hashes: Signatures
    greys: NDArray[np.uint8]  # (entries, 16, 16)


def outline(thumbnails: Sequence[bytes], first_place: int) -> Outlines:
    """Runs in a worker. Thumbnails that are missing or damaged get no entry."""
    owners, squares = [], []
    for place, data in enumerate(thumbnails, first_place):
        grey = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE) if data else None
        if grey is not None:
            for part in [grey, *(grey[box] for box in inset_boxes(np.asarray(grey)))]:
                owners.append(place)
                # Whole steps are many times quicker to average.
                doubled = cv2.resize(part, (8 * _SIDE, 8 * _SIDE))
                squares.append(cv2.resize(doubled, (2 * _SIDE,) * 2, interpolation=cv2.INTER_AREA))
    greys = np.array(squares, np.float32).reshape(-1, 2 * _SIDE, 2 * _SIDE)
    waves = np.cos(np.pi * np.outer(np.arange(_SIDE), np.arange(2 * _SIDE) + 0.5) / (2 * _SIDE))
    bits = (waves @ (greys - greys.mean(axis=(1, 2), keepdims=True)) @ waves.T) > 0
    return Outlines(
        np.array(owners, np.int64),
        np.packbits(bits.reshape(-1, _SIDE**2), axis=1).view(np.uint64),
        greys.reshape(-1, _SIDE, 2, _SIDE, 2).mean(axis=(2, 4)).astype(np.uint8),
    )


def likely_pairs(codes: Signatures | None, outlines: Outlines, progress: OnProgress) -> Ids:
    """(pairs, 2) places, the likeliest first. `codes` has one line for each place."""
    owners, hashes, greys = outlines
    places, wholes = np.unique(owners, return_index=True)
    entries = [near_pairs(hashes, _FARTHEST_HASHES, progress, passes=64)]
    if codes is not None:
        entries.append(wholes[near_pairs(codes[places], _FARTHEST_CODES, progress)])
    pairs = np.unique(np.sort(np.concatenate(entries), axis=1), axis=0)
    pairs = pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]]
    likeness = np.concatenate([np.zeros(0), *_likeness(greys, pairs)])
    order = np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness > _LEAST_LIKENESS)]
    found = owners[pairs[order]]
    return np.asarray(found[np.sort(np.unique(found, axis=0, return_index=True)[1])])


def _likeness(greys: NDArray[np.uint8], pairs: Ids) -> Iterator[Floats]:
    """The best correlation of either picture with a crop or a turn of the other, on 8 x 8 cells."""
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        both = greys[pairs[start : start + _PAIRS_AT_ONCE].T].reshape(2, -1, _SIDE**2) / np.float32(
            1
        )
        ways = (both @ _ways()).reshape(2, both.shape[1], -1, 64)
        ways -= ways.mean(axis=3, keepdims=True)
        lengths = np.sqrt(np.einsum("spwc,spwc->spw", ways, ways))
        products = np.einsum("spwc,spc->spw", ways, ways[::-1, :, 0])
        # The constant lets two blank pictures, which correlate with nothing, count as alike.
        yield ((products + 16) / (lengths * lengths[::-1, :, :1] + 16)).max(axis=(0, 2))


@cache
def _ways() -> Floats:
    """(pixels, ways * 64): the cells of each crop, the whole first, and of each turn."""
    edges = np.array([np.linspace(start, stop, 9) for start, stop in _SPANS]) * _SIDE
    shares = np.diff((edges[..., None] - np.arange(_SIDE)).clip(0, 1), axis=1)
    shares /= shares.sum(axis=2, keepdims=True)
    crops = np.einsum("aip,bjq->abijpq", shares, shares).reshape(-1, 8, 8, _SIDE**2)
    turns = [np.rot90(way, turn) for way in (crops[0], crops[0][:, ::-1]) for turn in range(4)]
    return np.asarray(np.concatenate([crops, turns[1:]]).reshape(-1, _SIDE**2).T, np.float32)


class Resemblance(NamedTuple):
    may_be_copies: bool
    look_the_same: bool  # All that can be said where a file is offline.


def resemblances(pairs: Sequence[tuple[bytes, bytes]]) -> list[Resemblance]:
    """Runs in a worker, on pairs of thumbnails."""
    return [_resemblance(*map(decode_thumbnail, pair)) for pair in pairs]


def _resemblance(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> Resemblance:
    match = match_thumbnails(first, second)
    if match is None:
        return Resemblance(False, False)
    are_same = look_the_same(first, second)
    if is_print(first) and is_print(second):
        # Pages of one form match as photos would. Their words can often be told apart even here.
        return Resemblance(
            are_same or not match.is_same_frame or _words_agree(first, second), False
        )
    return Resemblance(True, are_same)


def _words_agree(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> bool:
    """Whether two pages' ink lies in the same places, whatever their tones."""
    size = min(first.shape[1::-1], second.shape[1::-1])
    inks = []
    for page in (first, second):
        grey = cv2.resize(page, size, interpolation=cv2.INTER_AREA).mean(axis=2, dtype=np.float32)
        ink = cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 3)
        inks.append(ink / max(float(ink.std()), 0.1))
    return bool(np.abs(inks[0] - inks[1]).max() < 0.3 * np.abs(inks).max())
