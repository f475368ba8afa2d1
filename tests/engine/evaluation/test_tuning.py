import itertools

import pytest

from support.labelled import classes_of, indexed_set, noisy_codes
from whyalike.engine.evaluation.genetic import evolve
from whyalike.engine.evaluation.metrics import average_precision
from whyalike.engine.evaluation.protocols import own_protocol, split_protocol
from whyalike.engine.evaluation.trial import whole_trial
from whyalike.engine.evaluation.tuning import best_weights, tune_set

LABELS = classes_of([16] * 8)
FLIPS = {"good": 0.33, "fair": 0.36, "poor": 0.4, "noise": 0.5}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_evolution_reaches_the_optimum_of_a_fine_grid(seed):
    indexed = indexed_set(LABELS, noisy_codes(LABELS, FLIPS, seed))
    protocol = own_protocol(indexed.labelled)
    trial = whole_trial(indexed.labelled, indexed.codes, protocol)
    grid = [
        dict(zip(FLIPS, (step / 25 for step in (*steps, 25 - sum(steps))), strict=True))
        for steps in itertools.product(range(26), repeat=3)
        if sum(steps) <= 25
    ]
    precisions = [trial.first_is_right(weights).mean() for weights in grid]
    summit = itertools.compress(grid, (value == max(precisions) for value in precisions))
    best_map = max(average_precision(trial.ranked(weights)).mean() for weights in summit)

    found = trial.ranked(best_weights(indexed, protocol))
    assert (found[:, 0].mean(), average_precision(found).mean()) >= (
        max(precisions),
        best_map - 0.002,
    )
    assert trial.first_is_right(indexed.weights).mean() < max(precisions) < 1


def test_the_tie_break_decides_only_between_equals():
    genes = evolve(lambda genes: genes[0] >= 0.3, lambda genes: genes[1], [1, 1, 1])
    assert genes == (0.3, 0.7, 0)


def test_tuning_beats_even_weights_and_each_view_on_unseen_queries():
    labels = classes_of([40] * 8)
    tuning = tune_set(indexed_set(labels, noisy_codes(labels, FLIPS)))
    assert tuning.after.p_at_1 > max(
        lane.p_at_1 for lane in [tuning.before, *tuning.views.values()]
    )
    assert sum(tuning.weights.values()) == pytest.approx(1)
    assert (tuning.fitted_on, tuning.queries) == (160, 160)


def test_the_weights_depend_on_the_seed_and_the_searched_half_alone():
    codes = noisy_codes(LABELS, FLIPS)
    indexed = indexed_set(LABELS, codes)
    first = tune_set(indexed)
    other_codes = noisy_codes(LABELS, FLIPS, seed=9)
    for view, file in itertools.product(FLIPS, split_protocol(indexed.labelled).queries):
        path = indexed.labelled.paths[file]
        codes[view][path] = other_codes[view][path]
    second = tune_set(indexed_set(LABELS, codes))
    assert second.weights == first.weights
    assert second.after.p_at_1 < first.after.p_at_1 / 2


def test_clips_are_tuned_too():
    labels = classes_of([8] * 4)
    codes = noisy_codes(labels, {"good": 0.38, "noise": 0.5}, frames=lambda path: int(path[-5]) + 1)
    assert tune_set(indexed_set(labels, codes)).weights["good"] > 0.5
