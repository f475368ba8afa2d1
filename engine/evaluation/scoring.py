"""Scores the lanes of a labelled folder."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..lanes import FUSED, Weights, check_lanes, rescale
from ..library import Library
from ..runtime.arrays import Ids, Mask
from ..runtime.progress import OnProgress, Progress, ignore_progress
from ..search.confirming import MOST_CANDIDATES
from ..search.query import Filter
from . import metrics
from .indexed import IndexedSet
from .labels import Labelled
from .metrics import Values
from .protocols import Protocol, own_protocol, split_protocol
from .results import Evaluation, Scores
from .trial import batched_trials

CONFIRMED = "fused, confirmed"


def evaluate(
    indexed: IndexedSet,
    split: bool = False,
    weights: Weights | None = None,
    progress: OnProgress = ignore_progress,
    confirm_in: Library | None = None,
) -> Evaluation:
    """Score the fused lane, by the library's weights unless others are given, and each view.

    With the set's library, the fused lane is scored once more, as confirmed by geometry.
    """
    labelled, views = indexed.labelled, list(indexed.weights)
    protocol = split_protocol(labelled) if split else own_protocol(labelled)
    check_lanes(weights or (), views)
    weights = rescale(indexed.weights if weights is None else weights, views)
    fused, *alone = score(indexed, protocol, [weights, *({view: 1.0} for view in views)], progress)
    lanes = {FUSED: fused}
    if confirm_in:
        leading = _confirmed(confirm_in, labelled, protocol.searched, weights)
        (lanes[CONFIRMED],) = score(indexed, protocol, [weights], progress, leading)
    return Evaluation(
        lanes=lanes | dict(zip(views, alone, strict=True)),
        weights=weights,
        queries=len(protocol.queries),
        searched=len(protocol.searched),
        classes=len(labelled.class_names),
        left_out=labelled.left_out,
    )


def _confirmed(
    library: Library, labelled: Labelled, searched: Ids, weights: Weights
) -> Callable[[int], Mask]:
    """For a query's place among the labelled files: which searched ones `search` confirms."""
    paths = [labelled.paths[file] for file in searched]
    others = library.rows_of(set(labelled.paths) - set(paths)).values()
    ids = [item.file for item in library.items(rows[0] for rows in others)]

    def confirm(query: int) -> Mask:
        ranking = library.search(labelled.paths[query], Filter(labelled.folder, not_ids=ids))
        hits = ranking.fused(weights, MOST_CANDIDATES, confirm=True)
        same = {hit.path for hit in hits if hit.confirmed}
        return np.array([path in same for path in paths])

    return confirm


def score(
    indexed: IndexedSet,
    protocol: Protocol,
    mixes: Sequence[Weights],
    progress: OnProgress,
    leading: Callable[[int], Mask] | None = None,
) -> list[Scores]:
    """The scores of each mix of the views, from one scan."""
    queries = protocol.queries
    finds_itself = bool(queries[0] in protocol.searched)
    batches: list[list[_Measures]] = [[] for _ in mixes]
    done = 0
    for files, trial in batched_trials(indexed.labelled, indexed.codes, protocol):
        leaders: list[Mask] = []
        if leading:
            for file in files:
                progress(Progress("Scoring", done + len(leaders), len(queries), "queries"))
                leaders.append(leading(file))
        for measures, mix in zip(batches, mixes, strict=True):
            right = trial.ranked(mix, np.array(leaders) if leaders else None)
            measures.append(_measure(right, finds_itself))
        done += len(files)
        progress(Progress("Scoring", done, len(queries), "queries"))
    _, first_of_each_class = np.unique(indexed.labelled.classes[queries], return_index=True)
    return [_average(measures, first_of_each_class) for measures in batches]


class _Measures(NamedTuple):
    """A row for each query."""

    p_at_1: Values
    p_at_10: Values
    ap: Values
    right_in_4: Values
    ap_at_5: Values
    curve: Values


def _measure(right: Mask, finds_itself: bool) -> _Measures:
    """`right` leaves the query out. Only UKBench's score counts it, as the first of its four."""
    return _Measures(
        metrics.precision_at(right, 1),
        metrics.precision_at(right, 10),
        metrics.average_precision(right),
        metrics.right_in_top(right, 4 - finds_itself) + finds_itself,
        metrics.average_precision_at(right, 5),
        metrics.precision_curve(right),
    )


def _average(batches: Sequence[_Measures], first_of_each_class: Ids) -> Scores:
    every = _Measures(*map(np.concatenate, zip(*batches, strict=True)))
    return Scores(
        p_at_1=float(every.p_at_1.mean()),
        p_at_10=float(every.p_at_10.mean()),
        map=float(every.ap.mean()),
        right_in_4=float(every.right_in_4.mean()),
        map_at_5=float(every.ap_at_5[first_of_each_class].mean()),
        curve=tuple(every.curve.mean(axis=0).tolist()),
    )
