"""Each picture's few nearest others, in time and memory that grow in step with their number.

Sorting by a few random bytes of the signature tends to put near signatures side by side. So each
pass sorts anew, compares every picture with the next few, and keeps its best finds.
"""

import numpy as np

from ...runtime.arrays import Ids
from ...runtime.progress import OnProgress, Progress
from ..signatures import Signatures

NEIGHBOURS = 4
_WINDOW = 12
_QUICK_WORDS = 4  # Most pairs are ruled out on these alone,
_QUICK_SLACK = 0.03  # allowing for so much chance in their share of differing bits.
_INDEX_BITS = 32
_INDEX_MASK = (1 << _INDEX_BITS) - 1


def near_pairs(
    signatures: Signatures, farthest: float, progress: OnProgress, passes: int = 256
) -> Ids:
    """(pairs, 2) indices, nearest first, of signatures with under `farthest` of their bits apart.

    Equal signatures pair with the first of them, which alone looks for neighbours.
    """
    whole = signatures.view(f"V{signatures.shape[1] * 8}").ravel()
    _, firsts, kinds = np.unique(whole, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(firsts[kinds] != np.arange(len(whole)))
    equal = np.stack([firsts[kinds[repeats]], repeats], axis=1)

    nearest = _Nearest(signatures[firsts], farthest)
    if len(firsts) <= passes * _WINDOW:  # Comparing them all is no more work.
        nearest.compare(np.arange(len(firsts)), len(firsts) - 1)
    else:
        random = np.random.default_rng(0)
        columns = nearest.signatures.view(np.uint8).T.copy()
        for done in range(passes):
            progress(Progress("Looking for similar pictures", done, passes, "passes"))
            keys = np.zeros(len(firsts), np.int64)
            for column in random.choice(columns.shape[0], 3, replace=False):
                keys = keys << 8 | columns[column]
            order = np.sort(keys << _INDEX_BITS | np.arange(len(firsts))) & _INDEX_MASK
            nearest.compare(order, _WINDOW)
    return np.concatenate([equal, firsts[nearest.pairs()]])


class _Nearest:
    def __init__(self, signatures: Signatures, farthest: float) -> None:
        self.signatures = signatures
        self._bits = signatures.shape[1] * 64
        self._quick = signatures[:, :_QUICK_WORDS].T.copy()
        self._nobody = round(farthest * self._bits) << _INDEX_BITS
        # Each find is its distance above its index, so that sorting finds sorts by distance.
        self._finds = np.full((len(signatures), NEIGHBOURS), self._nobody)

    def compare(self, order: Ids, window: int) -> None:
        quick = self._quick.take(order, axis=1)
        worst = (self._finds[:, -1][order] >> _INDEX_BITS) / self._bits
        reach = ((worst + _QUICK_SLACK) * len(quick) * 64).astype(np.uint16)
        for gap in range(1, window + 1):
            apart = np.bitwise_count(quick[:, gap:] ^ quick[:, :-gap]).sum(axis=0, dtype=np.uint16)
            places = np.flatnonzero(apart <= np.maximum(reach[gap:], reach[:-gap]))
            if len(places):
                left, right = order[places], order[places + gap]
                differing = np.bitwise_count(self.signatures[left] ^ self.signatures[right])
                distances = differing.sum(axis=1, dtype=np.int64) << _INDEX_BITS
                self._offer(left, distances | right)
                self._offer(right, distances | left)

    def _offer(self, pictures: Ids, finds: Ids) -> None:
        held = self._finds[pictures]
        better = (finds < held[:, -1]) & (held != finds[:, None]).all(axis=1)
        held = held[better]
        held[:, -1] = finds[better]
        self._finds[pictures[better]] = np.sort(held, axis=1)

    def pairs(self) -> Ids:
        pictures, ranks = np.nonzero(self._finds < self._nobody)
        finds = self._finds[pictures, ranks]
        pairs = np.sort(np.stack([pictures, finds & _INDEX_MASK], axis=1), axis=1)
        _, once = np.unique(pairs[:, 0] << _INDEX_BITS | pairs[:, 1], return_index=True)
        return pairs[once[np.argsort(finds[once], kind="stable")]]
