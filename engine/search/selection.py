"""Finding the few smallest of very many numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Ids, Mask

_MOST_TIES = 256
_SAMPLE = 8192


def smallest(values: NDArray[Any], count: int, allowed: Mask) -> Ids:
    """Positions of the `count` smallest allowed values, ascending, then ties with the last."""
    positions = _few_below_a_bound(values, count, allowed)
    candidates = values[positions]
    if len(positions) > count:
        keep = candidates <= np.partition(candidates, count - 1)[count - 1]
        positions, candidates = positions[keep], candidates[keep]
    return positions[np.argsort(candidates, kind="stable")[: count + _MOST_TIES]]


def _sampled(values: NDArray[Any], allowed: Mask) -> tuple[int, NDArray[Any]]:
    """A stride, and the allowed values at every such step."""
    stride = max(1, len(values) // _SAMPLE)
    return stride, values[::stride][allowed[::stride]]


def _few_below_a_bound(values: NDArray[Any], count: int, allowed: Mask) -> Ids:
    """At least the `count` smallest, and not many more, in one quick pass as a rule."""
    stride, sample = _sampled(values, allowed)
    # The first place nearly always bounds enough of the whole, and the second must.
    for place in (2 * count // stride + 4, count):
        if place < len(sample):
            positions = np.flatnonzero(values <= np.partition(sample, place)[place])
            positions = positions[allowed[positions]]
            if len(positions) >= count:
                return positions
    return np.flatnonzero(allowed)
