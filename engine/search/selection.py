"""Finding the few smallest of very many numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ids, Mask

_MOST_TIES = 256


def smallest(values: NDArray[Any], count: int, allowed: Mask) -> Ids:
    """Positions of the `count` smallest allowed values, ascending, then ties with the last."""
    # A sample's count-th value bounds the true one, so one quick pass leaves few to sort.
    stride = max(1, int((len(values) / count) ** 0.5))
    sample = values[::stride][allowed[::stride]]
    if len(sample) >= count:
        positions = np.flatnonzero(values <= np.partition(sample, count - 1)[count - 1])
        positions = positions[allowed[positions]]
    else:
        positions = np.flatnonzero(allowed)
    candidates = values[positions]
    if len(positions) > count:
        keep = candidates <= np.partition(candidates, count - 1)[count - 1]
        positions, candidates = positions[keep], candidates[keep]
    return positions[np.argsort(candidates, kind="stable")[: count + _MOST_TIES]]


class Rarity:
    """How rare so small a value is: 1 for the smallest, 0 for the largest, by the log of rank."""

    _EXACT = 256
    _SAMPLE = 8192

    def __init__(self, values: NDArray[Any], allowed: Mask) -> None:
        self._count = max(int(np.count_nonzero(allowed)), 2)
        self._stride = max(1, len(values) // self._SAMPLE)
        self._lowest = values[smallest(values, self._EXACT, allowed)]
        self._sample = np.sort(values[:: self._stride][allowed[:: self._stride]])

    def of(self, values: NDArray[Any]) -> NDArray[np.float64]:
        below = np.searchsorted(self._lowest, values)
        estimate = np.maximum(below, np.searchsorted(self._sample, values) * self._stride)
        below = np.where(below < len(self._lowest), below, estimate)
        # The query itself is often the smallest, so the runner-up counts as first too.
        rarity: NDArray[np.float64] = 1 - np.log(np.maximum(below, 1)) / np.log(self._count)
        return rarity.clip(0, 1)
