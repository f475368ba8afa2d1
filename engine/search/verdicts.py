"""One scale, from 0 to 1, behind every bar, every word of likeness and "nothing really close".

It depends on the distance alone, so the best of a poor lot does not look good.
"""

from collections.abc import Mapping

import numpy as np

from ..encodings.definition import Scale
from ..lanes import Weights
from ..runtime.arrays import Floats

CLOSE = 0.5
_WORDS = ("not alike", "a little alike", "alike", "very alike")


def closeness(distances: Floats, scale: Scale) -> Floats:
    return np.interp(distances, (0, *scale), (1, 0.75, CLOSE, 0.25, 0))


def verdict(closeness: float) -> str:
    """What a bar of this length means."""
    return _WORDS[min(int(closeness * len(_WORDS)), len(_WORDS) - 1)]


def mixed_closeness(by_view: Mapping[str, float], weights: Weights) -> float | None:
    """None where no view that was measured is asked to be alike.

    Weights count squared, so that a view which only breaks ties cannot overrule the main one.
    """
    shares = {view: weights[view] ** 2 for view in by_view if weights.get(view, 0) > 0}
    total = sum(shares.values())
    return sum(by_view[view] * share for view, share in shares.items()) / total if total else None
