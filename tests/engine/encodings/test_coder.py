import numpy as np
import pytest

from whyalike.engine.encodings.coder import Coder, sign_flips, unit, with_projection


def plain_coder(dimensions, bits, **constants):
    constants = {"centre": np.zeros(dimensions, np.float32), **constants}
    return Coder(with_projection(constants, bits), bits)


def distances(codes, queries):
    return np.unpackbits(codes[:, None] ^ queries, axis=2).mean(axis=(1, 2))


@pytest.fixture
def features():
    return unit(np.random.default_rng(0).standard_normal((200, 100)))


def test_the_projection_equals_its_dense_matrices(features):
    hadamard = np.ones((1, 1))
    while len(hadamard) < 256:
        hadamard = np.block([[hadamard, hadamard], [hadamard, -hadamard]])
    expected = np.pad(features, [(0, 0), (0, 156)])
    for flips in sign_flips(100, 192):
        expected = (expected * flips) @ hadamard / 16
    assert np.allclose(plain_coder(100, 192).project(features), expected[:, :192], atol=1e-5)


def test_hamming_distance_measures_the_angle_even_of_sparse_features(features):
    sparse = unit(np.where(features > 0.15, features, 0))
    codes = plain_coder(100, 2048).codes(sparse)
    angles = np.arccos((sparse @ sparse[0]).clip(-1, 1)) / np.pi
    assert np.abs(distances(codes, codes[:1]) - angles).max() < 0.04


def test_features_are_centred_and_then_whitened(features):
    basis = np.random.default_rng(1).standard_normal((100, 20)).astype(np.float32)
    coder = plain_coder(100, 64, centre=features[0] / 2, basis=basis)
    expected = plain_coder(20, 64).codes((features - features[0] / 2) @ basis)
    assert np.array_equal(coder.codes(5 * features), expected)


def test_with_no_fitted_centre_positive_features_still_spread_out(features):
    codes = Coder({"flips": sign_flips(100, 1024)}, 1024).codes(1 + features)
    assert distances(codes[1:], codes[:1]).mean() == pytest.approx(0.5, abs=0.02)


def test_eight_query_codes_rank_better_than_one(features):
    coder = plain_coder(100, 256)
    codes, truth = coder.codes(features[1:]), features[1:] @ features[0]
    one = np.corrcoef(distances(codes, coder.codes(features[:1])), -truth)[0, 1]
    eight = np.corrcoef(distances(codes, coder.query_codes(features[:1])), -truth)[0, 1]
    assert eight > one > 0.5


def test_a_feature_of_zeros_has_a_code():
    with np.errstate(all="raise"):
        assert plain_coder(100, 64).codes(np.zeros((1, 100), np.float32)).shape == (1, 8)
