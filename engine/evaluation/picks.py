"""Weights that fit a few results which the user marked as right or wrong."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..lanes import Weights, rescale
from ..runtime.errors import WhyalikeError
from ..search.ranking import Hit

_MARGIN = 0.02  # By how much a right result should be nearer than a wrong one.
_RESTRAINT = 0.003  # The price of moving the weights, against that of a missed margin.
_UNMARKED_SHARE = 0.1  # An unmarked result says less than a marked one.
_STEPS = 2000


def fit_picks(
    right: Sequence[Hit],
    wrong: Sequence[Hit],
    weights: Weights,
    unmarked: Sequence[Hit] = (),
) -> dict[str, float]:
    """Move `weights` no further than it takes to rank `right` ahead of `wrong`.

    Where only one kind is marked, the `unmarked` results stand in for the other. A weight turns
    negative where the right results are the less alike in its view. This is a ranking SVM, which
    suits because the fused distance is linear in the signed weights.
    """
    marked = {hit.row for hit in (*right, *wrong)}
    rest = [hit for hit in unmarked if hit.row not in marked]
    ahead, behind = right or rest, wrong or rest
    if not (marked and ahead and behind):
        raise WhyalikeError("Mark at least one result as right and one as wrong.")
    hits = (*ahead, *behind)
    views = [view for view in hits[0].distances if all(view in hit.distances for hit in hits)]
    distances = np.array([[hit.distances[view] for view in views] for hit in hits])
    leads = (distances[None, len(ahead) :] - distances[: len(ahead), None]).reshape(-1, len(views))
    start = np.array(list(rescale(weights, views).values()))
    restraint = _RESTRAINT if right and wrong else _RESTRAINT / _UNMARKED_SHARE
    fitted = _fit(leads, start, restraint)
    # Views that these results lack keep their share.
    share = sum(abs(weights.get(view, 0)) for view in views) / float(np.abs(fitted).sum())
    moved = {**weights, **dict(zip(views, (fitted * share).tolist(), strict=True))}
    return rescale(moved, moved)


def _fit(
    leads: NDArray[np.float64], start: NDArray[np.float64], restraint: float
) -> NDArray[np.float64]:
    """Minimise mean(max(0, margin - leads @ w)²) + restraint * |w - start|² by gradient descent."""
    rate = 1 / (np.square(leads).sum(axis=1).mean() + restraint)
    weights = start.copy()
    for _ in range(_STEPS):
        shortfall = np.maximum(_MARGIN - leads @ weights, 0)
        weights += rate * (shortfall @ leads / len(leads) - restraint * (weights - start))
    return weights
