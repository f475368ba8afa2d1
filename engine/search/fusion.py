"""From encodings' distances to a lane's, and from lanes' distances to the fused one.

Half done is normal: some rows have an encoding that others have yet to get. Those that have it
tell how the better distance is spread, given the lesser one. The others are put on that scale in
their own order. So a row's kind wins it no place, and the better codes only reorder their own.
"""

import math
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..encodings.definition import Scale
from ..encodings.encoding import Encoding
from ..lanes import Lane, Weights, rescale
from ..runtime.arrays import Floats, Mask
from .distances import MISSING, Distances

_CACHED_ROWS = 1 << 16
_EXACT_RANKS, _OTHER_RANKS = 512, 128
_UNRELATED = 0.5


def lane_distances(lane: Lane, by_encoding: Mapping[str, Distances]) -> Distances:
    """`by_encoding` holds at least one of the lane's encodings. Others in it are ignored."""
    scanned = [one for one in lane.encodings if one.name in by_encoding]
    if len(scanned) == 1 and scanned[0] in lane.own:
        return by_encoding[scanned[0].name]
    values = None
    for _, group in groupby(scanned, lambda one: one.record.name):  # Its own, then each helper's.
        oldest, *newer = generations = list(group)
        best = _calibrated(oldest, by_encoding[oldest.name])
        for encoding in newer:
            best = carried_over(_calibrated(encoding, by_encoding[encoding.name]), best)
        if values is not None:
            share = np.float32(generations[-1].definition.strengthens[lane.name])
            mixed = np.where(np.isnan(values), best, values + share * (best - values))
            best = carried_over(mixed, values)
        values = best
    assert values is not None
    return Distances.of(values)


def lane_scale(lane: Lane, by_encoding: Mapping[str, Scale]) -> Scale:
    """The scale of what `lane_distances` gives for the same encodings."""
    scanned = [one for one in lane.encodings if one.name in by_encoding]
    if not scanned:
        return lane.definition.scale
    leader = ([one for one in scanned if one in lane.own] or scanned)[-1]
    scale = by_encoding[leader.name]
    is_alone = scanned == [leader] and leader in lane.own
    return scale if is_alone else Scale(*np.interp(scale, *_calibration(leader)).tolist())


def _calibration(encoding: Encoding) -> NDArray[np.float64]:
    return np.array([(0, 0), *encoding.definition.calibration, (1, 1)], np.float64).T


def _calibrated(encoding: Encoding, distances: Distances) -> Floats:
    return _along(distances, *_calibration(encoding))


def _along(distances: Distances, before: NDArray[Any], after: NDArray[Any]) -> Floats:
    """Mapped by the curve through these points."""
    return distances.values(lambda possible: np.interp(possible, before, after))


def carried_over(better: Floats, lesser: Floats) -> Floats:
    """`better`, with its NaN filled in from `lesser` by matching ranks. Both are (frames, rows)."""
    for frame, fallback in zip(better, lesser, strict=True):
        lacking = np.isnan(frame)
        if lacking.any():
            both = np.flatnonzero(~(lacking | np.isnan(fallback)))
            first = np.arange(min(len(both), _EXACT_RANKS))
            ranks = np.r_[first, len(first) : len(both) : 1 + len(both) // _OTHER_RANKS]
            known, wanted = (np.r_[0, np.sort(each[both])[ranks], 1] for each in (fallback, frame))
            carried = _along(Distances.of(fallback), known, wanted)
            np.copyto(frame, carried, where=lacking)
    return better


class HalfDone(NamedTuple):
    """A lane of which only some rows have the best encoding."""

    lacking: Mask
    lesser: Distances  # The lane as it would be without that encoding. It is complete.


def completed(
    distances: Mapping[str, Distances],
    half_done: Mapping[str, HalfDone],
    weights: Weights,
    named: Collection[str],
) -> dict[str, Distances]:
    """The weighted lanes' distances, estimated wherever a row lacks a lane or its best codes.

    Ranks are matched once more for the whole mix, since lanes are not independent. That says
    nothing about a lane that the query has `named` for something else, such as words: a row that
    lacks it counts there as a typical one.
    """
    weighted = {lane: distances[lane] for lane, weight in weights.items() if weight}
    lacking = {lane: half_done[lane].lacking for lane in weighted if lane in half_done}
    lesser = {lane: half_done[lane].lesser for lane in lacking}
    for lane, each in weighted.items():
        if each.complete:
            lesser.setdefault(lane, each)
            continue
        values, is_missing = each.values(), each.steps[0] == MISSING
        seen = values[0, ~is_missing]
        values[:, is_missing] = (
            np.median(seen[:: 1 + len(seen) // 4096]) if len(seen) else _UNRELATED
        )
        weighted[lane] = Distances.of(values)
        if lane in named:
            lesser[lane] = weighted[lane]
        else:
            lacking[lane] = is_missing
    if len(weighted) == 1 or not (lacking and lesser):
        return weighted
    fused = fuse(weighted, weights)
    unsure = sum(rows * np.float32(abs(weights[lane])) for lane, rows in lacking.items())
    unknown = np.where(unsure > 0, np.float32("nan"), fused)
    shift = carried_over(unknown, fuse(lesser, rescale(weights, lesser))) - fused
    shift /= np.maximum(unsure, np.float32(1e-9))
    for lane, rows in lacking.items():
        moved = weighted[lane].values() + shift * (rows * np.float32(np.sign(weights[lane])))
        weighted[lane] = Distances.of(moved.clip(0, 1, out=moved))
    return weighted


def fuse(
    distances: Mapping[str, Distances], weights: Weights, dtype: type[np.floating] = np.float32
) -> NDArray[Any]:
    """The fused distance for every frame and row. The weighted lanes must be complete.

    `weights` are rescaled already. A negative one adds |w| * (1 - d), which is w * d + |w|.
    """
    terms = [(distances[lane], weight) for lane, weight in weights.items() if weight]
    shape = terms[0][0].steps.shape
    fused = np.full(math.prod(shape), sum(max(-weight, 0) for _, weight in terms), dtype)
    for start in range(0, len(fused), _CACHED_ROWS):
        part = fused[start : start + _CACHED_ROWS]
        for lane, weight in terms:
            term = lane.steps.reshape(-1)[start : start + _CACHED_ROWS].astype(dtype)
            term *= dtype(weight * lane.step)
            part += term
    return fused.reshape(shape)
