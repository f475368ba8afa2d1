import numpy as np
import pytest

from whyalike.engine.evaluation import metrics


def ranked(*rows):
    """One string for each query, best result first: R for a right answer."""
    return np.array([[mark == "R" for mark in row] for row in rows])


def test_precision_counts_right_answers_in_the_first_places():
    right = ranked("R.R..", ".R...")
    assert metrics.precision_at(right, 1).tolist() == [1, 0]
    assert metrics.precision_at(right, 4).tolist() == [0.5, 0.25]


def test_places_past_the_end_count_as_wrong():
    assert metrics.precision_at(ranked("RR"), 10).tolist() == [0.2]


def test_ukbench_score_counts_the_first_four():
    assert metrics.right_in_top(ranked("RRRR.", "RR.RR", "R...R"), 4).tolist() == [4, 3, 1]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("RRR..", 1),
        (".R", (0 + 1 / 2) / 2),
        ("R.R", (1 + (1 / 2 + 2 / 3) / 2) / 2),
        ("..R.R", ((0 + 1 / 3) / 2 + (1 / 4 + 2 / 5) / 2) / 2),
        ("...", 0),
    ],
)
def test_average_precision_sums_trapezoids(row, expected):
    assert metrics.average_precision(ranked(row)) == pytest.approx([expected])


def test_queries_in_one_batch_do_not_affect_each_other():
    right = np.random.default_rng(0).random((30, 12)) < 0.2
    for measure in (metrics.average_precision, metrics.precision_curve):
        alone = np.concatenate([measure(row[None]) for row in right])
        np.testing.assert_allclose(measure(right), alone)


def test_top_five_average_precision_ignores_later_answers():
    right = ranked("RRRRR.", "R.R..R", ".....R", "....R.")
    expected = [1, (1 + 2 / 3) / 2, 0, 1 / 5]
    assert metrics.average_precision_at(right, 5) == pytest.approx(expected)


def test_curve_holds_the_best_precision_from_each_recall_on():
    [curve] = metrics.precision_curve(ranked("R..RR....R"))
    expected = {0.05: 1, 0.25: 1, 0.3: 3 / 5, 0.5: 3 / 5, 0.75: 3 / 5, 0.8: 4 / 10, 1: 4 / 10}
    at_recall = dict(zip(metrics.RECALL_LEVELS, curve, strict=True))
    assert {recall: at_recall[recall] for recall in expected} == pytest.approx(expected)
