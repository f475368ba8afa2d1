"""Weights, and the weighted sum of the views' distances."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from ..arrays import Floats
from ..errors import WhyalikeError
from .distances import MISSING, Distances

Weights = Mapping[str, float]

_CACHED_ROWS = 1 << 16


def check_views(names: Collection[str], views: Collection[str]) -> None:
    for name in names:
        if name not in views:
            raise WhyalikeError(f"Unknown view {name!r}: this library has {', '.join(views)}.")


def rescale(weights: Weights, views: Collection[str]) -> dict[str, float]:
    """One weight for each of `views`, their absolute values summing to 1."""
    for name, weight in weights.items():
        if not math.isfinite(weight):
            raise WhyalikeError(f"The weight of {name} must be a finite number, not {weight}.")
    total = sum(abs(weights.get(view, 0)) for view in views)
    if total == 0:
        raise WhyalikeError(f"All weights are zero: give one of {', '.join(views)} a weight.")
    return {view: weights.get(view, 0) / total for view in views}


def fuse_one(distances: Mapping[str, float], weights: Weights) -> float:
    """The fused distance of one picture, over the views that it has."""
    weights = rescale(weights, distances)
    return sum(w * distances[view] + max(-w, 0) for view, w in weights.items())


def fuse(distances: Mapping[str, Distances], weights: Weights) -> Floats:
    """`fuse_one` for every frame and row at once; infinite where a row has no weighted view.

    `weights` are rescaled already. A negative one adds |w| * (1 - d), which is w * d + |w|.
    """
    terms = [(distances[view], weight) for view, weight in weights.items() if weight]
    shape = terms[0][0].steps.shape
    fused = np.full(math.prod(shape), sum(max(-weight, 0) for _, weight in terms), np.float32)
    complete = all(view.complete for view, _ in terms)
    for start in range(0, len(fused), _CACHED_ROWS):
        part = fused[start : start + _CACHED_ROWS]
        present = None if complete else np.zeros_like(part)
        for view, weight in terms:
            steps = view.steps.reshape(-1)[start : start + _CACHED_ROWS]
            term = steps * np.float32(weight * view.step)
            if present is not None:
                has_view = steps != MISSING
                term = np.where(has_view, term, np.float32(min(weight, 0)))
                present += has_view * np.float32(abs(weight))
            part += term
        if present is not None:
            part[:] = np.divide(part, present, out=np.full_like(part, np.inf), where=present > 0)
    return fused.reshape(shape)
