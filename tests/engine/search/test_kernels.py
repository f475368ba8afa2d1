"""Each fast path against a few lines of NumPy."""

import numpy as np
import pytest

from whyalike.engine.lanes import rescale
from whyalike.engine.search import distances
from whyalike.engine.search.distances import MISSING, Block, Distances, scan, stretch
from whyalike.engine.search.fusion import fuse
from whyalike.engine.search.selection import smallest
from whyalike.engine.search.voting import vote


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("width", [8, 24, 128, 192, 512])
def test_hamming_counts_differing_bits(random, monkeypatch, compiled, width):
    monkeypatch.setattr(distances, "hamming", distances._Hamming())
    monkeypatch.setattr(distances, "_TASK_BYTES", 1500 * width)
    if compiled:
        distances.hamming.compile()
    codes = random.integers(256, size=(4003, width), dtype=np.uint8)
    queries = np.stack([codes[0], ~codes[1]])
    scattered = np.arange(2001, 4003, 2)
    blocks = [Block(codes[:2000], slice(0, 2000)), Block(codes[scattered], scattered)]
    expected = np.unpackbits(codes[None] ^ queries[:, None], axis=2).sum(axis=2)
    expected[:, 2000::2] = MISSING
    found = scan(blocks, len(codes), queries)
    assert np.array_equal(found.steps, expected)
    assert (found.step, found.complete) == (1 / (8 * width), False)


def test_float_codes_keep_their_euclidean_order_between_0_and_1(random):
    codes = random.normal(size=(3000, 16)).astype(np.float32) * 50
    found = distances.measure(codes, codes[:1]).values()[0]
    assert np.all(np.diff(found[np.argsort(np.linalg.norm(codes - codes[0], axis=1))]) >= 0)
    assert found[0] == 0
    assert found.max() < 1


@pytest.mark.parametrize("spread", [0.01, 0.04])
def test_bunched_distances_get_the_spread_of_bit_codes(random, spread):
    stretched = stretch(random.normal(0.45, spread, (1, 5000)).astype(np.float32))
    assert (np.median(stretched), stretched.std()) == pytest.approx((0.5, 0.06), abs=0.01)


@pytest.mark.parametrize("values", [[0], [0, 0], [3], [np.nan, 2, 2]])
def test_stretching_survives_tiny_libraries(values):
    stretched = stretch(np.array([values], np.float32))
    assert np.array_equal(np.isfinite(stretched[0]), np.isfinite(values))


def test_fusion_is_the_weighted_sum(random):
    values = random.random((3, 70_000)).astype(np.float32)
    weights = rescale({"a": 3, "b": -2, "c": 1}, "abc")
    w = np.array(list(weights.values()))[:, None]
    fused = fuse(
        {v: Distances.of(row[None]) for v, row in zip("abc", values, strict=True)}, weights
    )
    expected = np.where(w < 0, -w * (1 - values), w * values).sum(axis=0)
    np.testing.assert_allclose(fused[0], expected, atol=1e-4)


@pytest.mark.parametrize("share", [1, 0.5, 0.001, 0])
@pytest.mark.parametrize("count", [1, 100, 30_000])
def test_selection_equals_a_full_sort(random, share, count):
    values = random.integers(1000, size=20_000).astype(np.uint16)
    allowed = random.random(len(values)) < share
    positions = smallest(values, count, allowed)
    assert allowed[positions].all()
    assert np.array_equal(values[positions[:count]], np.sort(values[allowed])[:count])


def test_votes_come_before_mean_distance():
    rows = [[0.0, 0.2, 0.9, 0.3], [0.0, 0.9, 0.2, 0.3], [0.0, 0.9, 0.9, 0.3]]
    tally = vote(np.array(rows, np.float32), np.array([0, 1, 3]), np.array([False, True, True]))
    assert tally.votes.tolist() == [0, 2, 1]
    assert tally.scores().argsort().tolist() == [1, 2, 0]
