"""Retrieval measures.

Each takes `right`, a (queries, results) array with each query's results best first, true where a
result is a right answer. Each gives one value for each query.
"""

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Ids, Mask

Values = NDArray[np.float64]

RECALL_LEVELS = np.arange(1, 21) / 20


def right_in_top(right: Mask, top: int) -> Values:
    """With `top` 4 and the query among the results, this is UKBench's 4 × recall at 4."""
    return np.asarray(right[:, :top].sum(axis=1), np.float64)


def precision_at(right: Mask, top: int) -> Values:
    """The share of right answers in the first `top` places. An empty place counts as wrong."""
    return right_in_top(right, top) / top


def average_precision(right: Mask) -> Values:
    """The area under the precision-recall curve by trapezoids, as Holidays defines it."""
    query, place, found_before = _right_answers(right)
    before = np.where(place == 0, 1.0, found_before / np.maximum(place, 1))
    after = (found_before + 1) / (place + 1)
    return _mean_by_query((before + after) / 2, query, len(right))


def average_precision_at(right: Mask, top: int) -> Values:
    """The mean of the precision at each right answer in the first `top` places (step AP)."""
    query, place, found_before = _right_answers(right[:, :top])
    return _mean_by_query((found_before + 1) / (place + 1), query, len(right))


def precision_curve(right: Mask) -> Values:
    """(queries, levels): the best precision at or beyond each recall of `RECALL_LEVELS`."""
    query, place, found_before = _right_answers(right)
    levels = len(RECALL_LEVELS)
    reached = (found_before + 1) * levels // np.bincount(query)[query]
    best = np.zeros((len(right), levels + 1))
    np.maximum.at(best, (query, reached), (found_before + 1) / (place + 1))
    return np.maximum.accumulate(best[:, :0:-1], axis=1)[:, ::-1]


def _right_answers(right: Mask) -> tuple[Ids, Ids, Ids]:
    """For each right answer: its query, its place from 0, and the right answers ahead of it."""
    query, place = np.divmod(np.flatnonzero(right), max(right.shape[1], 1))
    counts = np.bincount(query, minlength=len(right))
    return query, place, np.arange(len(query)) - np.repeat(np.cumsum(counts) - counts, counts)


def _mean_by_query(values: Values, query: Ids, queries: int) -> Values:
    counts = np.bincount(query, minlength=queries)
    return np.asarray(np.bincount(query, values, queries) / np.maximum(counts, 1), np.float64)
