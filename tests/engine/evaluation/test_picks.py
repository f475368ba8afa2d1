from types import SimpleNamespace

import pytest

from whyalike.engine.evaluation.picks import fit_picks
from whyalike.engine.runtime.errors import WhyalikeError

WEIGHTS = {"rgb": 0.6, "colour": 0.2, "edges": 0.2}


def fuse_one(distances, weights):
    return sum(w * distances[view] + max(-w, 0) for view, w in weights.items())


def hits(*rows):
    return [
        SimpleNamespace(row=hash(row), distances=dict(zip(WEIGHTS, row, strict=False)))
        for row in rows
    ]


SAME_COLOUR = hits((0.36, 0.15, 0.4), (0.38, 0.2, 0.42))
SAME_THING = hits((0.25, 0.4, 0.4), (0.27, 0.35, 0.38), (0.3, 0.33, 0.41))


def ranks_ahead(right, wrong, weights):
    return max(fuse_one(hit.distances, weights) for hit in right) < min(
        fuse_one(hit.distances, weights) for hit in wrong
    )


def test_the_weights_move_until_the_right_picks_lead():
    weights = fit_picks(SAME_COLOUR, SAME_THING, WEIGHTS)
    assert not ranks_ahead(SAME_COLOUR, SAME_THING, WEIGHTS)
    assert ranks_ahead(SAME_COLOUR, SAME_THING, weights)
    assert weights["colour"] > WEIGHTS["colour"]
    assert sum(map(abs, weights.values())) == pytest.approx(1)


def test_picks_that_differ_in_one_view_turn_its_weight_negative():
    right, wrong = hits((0.3, 0.45, 0.4)), hits((0.3, 0.15, 0.4))
    weights = fit_picks(right, wrong, WEIGHTS)
    assert weights["colour"] < 0
    assert ranks_ahead(right, wrong, weights)


def test_picks_that_the_weights_already_fit_change_nothing():
    weights = fit_picks(hits((0.1, 0.2, 0.3)), hits((0.4, 0.3, 0.3)), WEIGHTS)
    assert weights == pytest.approx(WEIGHTS)


def test_contradictory_picks_keep_the_weights_near():
    weights = fit_picks(SAME_COLOUR + SAME_THING, SAME_THING + SAME_COLOUR, WEIGHTS)
    assert max(weights, key=weights.get) == "rgb"


def test_marks_of_one_kind_are_set_against_the_unmarked_results():
    shown = SAME_COLOUR + SAME_THING
    assert fit_picks(SAME_COLOUR, [], WEIGHTS, shown)["colour"] > WEIGHTS["colour"]
    assert fit_picks([], SAME_THING, WEIGHTS, shown)["colour"] > WEIGHTS["colour"]
    with pytest.raises(WhyalikeError, match="Mark at least one"):
        fit_picks(SAME_COLOUR, [], WEIGHTS)


def test_a_view_that_the_results_lack_keeps_its_weight():
    weights = fit_picks(hits((0.36, 0.15)), hits((0.25, 0.4)), WEIGHTS)
    assert weights["edges"] == pytest.approx(WEIGHTS["edges"])
