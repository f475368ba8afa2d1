import tracemalloc

import numpy as np
import pytest

from support.labelled import classes_of, indexed_set, noisy_codes
from whyalike.engine.evaluation import trial
from whyalike.engine.evaluation.labels import Label
from whyalike.engine.evaluation.protocols import own_protocol, split_protocol
from whyalike.engine.evaluation.scoring import evaluate


def on_a_line(*positions):
    """One frame for each position, the distance between two being their difference in 64ths."""
    return np.packbits(np.arange(64) < np.array(positions)[:, None], axis=1)


def plain_scores(indexed, codes, protocol, weights):
    """Precision at 1 and 10 and mAP, by loops."""
    paths, labels = indexed.labelled.paths, indexed.labelled.labels

    def fused(a, b):
        distances = {v: np.unpackbits(codes[v][a] ^ codes[v][b]).mean() for v in weights}
        return sum(
            w * distances[v] if w > 0 else -w * (1 - distances[v]) for v, w in weights.items()
        )

    scores = []
    for query in (paths[file] for file in protocol.queries):
        others = [paths[file] for file in protocol.searched if paths[file] != query]
        others.sort(key=lambda path: fused(query, path))
        right = [labels[path] == labels[query] for path in others]
        precision = [1] + [np.mean(right[: place + 1]) for place in range(len(right))]
        steps = [(precision[at] + precision[at + 1]) / 2 for at in np.flatnonzero(right)]
        scores.append((right[0], sum(right[:10]) / 10, np.mean(steps)))
    return np.mean(scores, axis=0)


@pytest.mark.parametrize("split", [False, True])
def test_scores_match_plain_loops_across_batches(monkeypatch, split):
    monkeypatch.setattr(trial, "_BATCH_PAIRS", 200)
    labels = classes_of([12, 9, 6, 2, 1])
    codes = noisy_codes(labels, {"a": 0.35, "b": 0.4})
    indexed = indexed_set(labels, codes)
    protocol = (split_protocol if split else own_protocol)(indexed.labelled)
    lanes = evaluate(indexed, split, {"a": 3, "b": -1}).lanes
    for lane, weights in {"fused": {"a": 0.75, "b": -0.25}, "a": {"a": 1}, "b": {"b": 1}}.items():
        found = (lanes[lane].p_at_1, lanes[lane].p_at_10, lanes[lane].map)
        assert found == pytest.approx(plain_scores(indexed, codes, protocol, weights))


def test_only_the_ukbench_score_counts_the_query():
    labels = classes_of([4, 4])
    positions = dict(zip(labels, [0, 1, 3, 64, 40, 41, 43, 47], strict=True))
    codes = {"a": {path: on_a_line(at) for path, at in positions.items()}}
    scores = evaluate(indexed_set(labels, codes)).lanes["a"]
    assert scores.right_in_4 == (3 + 3 + 3 + 1 + 4 * 4) / 8
    assert scores.p_at_1 == 7 / 8


def test_the_top_five_score_weighs_each_class_once():
    labels = classes_of([10, 2])
    positions = dict(zip(labels, [*[32] * 10, 0, 64], strict=True))
    codes = {"a": {path: on_a_line(at) for path, at in positions.items()}}
    assert evaluate(indexed_set(labels, codes)).lanes["a"].map_at_5 == 0.5


def test_ties_do_not_give_the_labels_away():
    labels = classes_of([200, 20, 20, 20, 20, 20])
    codes = {"flat": dict.fromkeys(labels, on_a_line(0))}
    large_class = evaluate(indexed_set(labels, codes)).lanes["flat"].map * 300 / 200
    assert large_class < 0.8  # In file order, that class alone would make this 1.


def test_clips_are_ranked_by_votes_and_not_by_their_nearest_frame():
    labels = {
        "/query": Label("a", is_query=True),
        "/two near frames": Label("a"),
        "/one equal frame": Label("b"),
    }
    frames = [on_a_line(0, 10, 64), on_a_line(3, 13), on_a_line(64)]
    codes = {"a": dict(zip(labels, frames, strict=True))}
    assert evaluate(indexed_set(labels, codes)).lanes["fused"].p_at_1 == 1


def test_a_clip_of_the_same_source_is_no_answer_and_takes_no_vote():
    labels = {
        "/query": Label("a", "first", is_query=True),
        "/sibling": Label("a", "first"),
        "/right": Label("a", "second"),
        "/wrong": Label("b", "third"),
    }
    # Were the sibling to take the two first votes, the wrong clip would lead.
    frames = [on_a_line(0, 1, 64), on_a_line(0, 1), on_a_line(5), on_a_line(64)]
    scores = evaluate(indexed_set(labels, {"a": dict(zip(labels, frames, strict=True))})).lanes["a"]
    assert (scores.p_at_1, scores.p_at_10, scores.map) == (1, 0.1, 1)


def test_memory_stays_below_a_table_of_all_pairs(monkeypatch):
    monkeypatch.setattr(trial, "_BATCH_PAIRS", 50_000)
    labels = classes_of([4] * 750)
    indexed = indexed_set(labels, noisy_codes(labels, {"a": 0.1}, bits=64))
    tracemalloc.start()
    try:
        assert evaluate(indexed).queries == 3000
        assert tracemalloc.get_traced_memory()[1] < 3000 * 3000
    finally:
        tracemalloc.stop()
