"""Frame voting: each frame of a query video votes for the file that holds its nearest frame."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Floats, Ids, Mask

MOST_FRAMES = 32


def query_frames(count: int) -> Ids:
    """Which of a clip's `count` stored frames ask on its behalf."""
    return np.linspace(0, count - 1, min(count, MOST_FRAMES)).round().astype(np.int64)


class Tally(NamedTuple):
    votes: Ids  # For each file.
    mean_nearest: Floats  # For each file, the mean distance from a query frame to its nearest.

    def scores(self) -> NDArray[np.float64]:
        """Smaller is better: most votes first, then the least distance, which is at most 1."""
        return self.mean_nearest - 2.0 * self.votes


def vote(distances: Floats, file_starts: Ids, eligible: Mask) -> Tally:
    """`distances` is (query frames, rows), and a file's rows run from its start to the next one.

    Only `eligible` files get votes. Files that tie for a frame, as copies do, each get its vote.
    """
    nearest = np.minimum.reduceat(distances, file_starts, axis=1)
    best = nearest.min(axis=1, keepdims=True, where=eligible, initial=np.inf)
    votes = ((nearest == best) & np.isfinite(best)).sum(axis=0) * eligible
    return Tally(votes, nearest.mean(axis=0))
