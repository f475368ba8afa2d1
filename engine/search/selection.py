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


class Rarity:
    """How rare so small a value is: 1 for the smallest, 0 for the largest, by the log of rank."""

    _EXACT = 256

    def __init__(self, values: NDArray[Any], allowed: Mask) -> None:
        self._count = max(int(np.count_nonzero(allowed)), 2)
        self._stride, sample = _sampled(values, allowed)
        self._lowest = values[smallest(values, self._EXACT, allowed)]
        self._sample = np.sort(sample)

    def of(self, values: NDArray[Any]) -> NDArray[np.float64]:
        below = np.searchsorted(self._lowest, values)
        estimate = np.maximum(below, np.searchsorted(self._sample, values) * self._stride)
        below = np.where(below < len(self._lowest), below, estimate)
        # The query itself is often the smallest, so the runner-up counts as first too.
        rarity: NDArray[np.float64] = 1 - np.log(np.maximum(below, 1)) / np.log(self._count)
        return rarity.clip(0, 1)
