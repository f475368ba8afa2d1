"""Weights, and the weighted sum of the views' distances."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.errors import WhyalikeError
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


def fuse(
    distances: Mapping[str, Distances], weights: Weights, dtype: type[np.floating] = np.float32
) -> NDArray[Any]:
    """The fused distance for every frame and row; infinite where a row has no weighted view.

    `weights` are rescaled already, and are again for a row that lacks a view. A negative one adds
    |w| * (1 - d), which is w * d + |w|.
    """
    terms = [(distances[view], weight) for view, weight in weights.items() if weight]
    shape = terms[0][0].steps.shape
    fused = np.full(math.prod(shape), sum(max(-weight, 0) for _, weight in terms), dtype)
    complete = all(view.complete for view, _ in terms)
    for start in range(0, len(fused), _CACHED_ROWS):
        part = fused[start : start + _CACHED_ROWS]
        present = None if complete else np.zeros_like(part)
        for view, weight in terms:
            steps = view.steps.reshape(-1)[start : start + _CACHED_ROWS]
            term = steps.astype(dtype)
            term *= dtype(weight * view.step)
            if present is not None:
                has_view = steps != MISSING
                term = np.where(has_view, term, dtype(min(weight, 0)))
                present += has_view * dtype(abs(weight))
            part += term
        if present is not None:
            part[:] = np.divide(part, present, out=np.full_like(part, np.inf), where=present > 0)
    return fused.reshape(shape)
