"""Features to bits: the signs of a fixed orthogonal projection of the centred unit feature.

The projection is three rounds of sign flips and a Hadamard transform. It spreads a feature as
evenly as a dense random rotation does, but takes kilobytes and microseconds where that takes
megabytes and a millisecond.
"""

import hashlib
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Codes, Floats

# "flips" (rounds, 2**n); where fitted also "centre" (d,), "basis" (d, k) for whitening, and
# "word_centre" (d,).
Constants = Mapping[str, NDArray[Any]]

_ROUNDS = 3
_BLOCK = 64
# Where a query's projection, in standard deviations, is cut into eight codes.
_DITHER = np.linspace(-1.75, 1.75, 8, dtype=np.float32)[:, None]


def unit(features: Floats) -> Floats:
    """Rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(features, axis=-1, keepdims=True)
    return np.asarray(features / np.maximum(lengths, 1e-12), np.float32)


def with_projection(constants: Constants, bits: int) -> Constants:
    """`constants` and the sign flips that project their features to `bits`."""
    dimensions = constants.get("basis", constants["centre"]).shape[-1]
    return {**constants, "flips": sign_flips(dimensions, bits)}


def sign_flips(dimensions: int, bits: int) -> NDArray[np.int8]:
    size = 1 << (max(dimensions, bits) - 1).bit_length()
    noise = np.frombuffer(hashlib.shake_256(b"whyalike").digest(_ROUNDS * size), np.uint8)
    return np.where(noise & 1, 1, -1).astype(np.int8).reshape(_ROUNDS, size)


class Coder:
    def __init__(self, constants: Constants, bits: int) -> None:
        self._bits = bits
        self._centre = constants.get("centre")
        self._word_centre = constants.get("word_centre", 0)
        self._basis = constants["basis"].astype(np.float32) if "basis" in constants else None
        self._flips = constants["flips"].astype(np.float32)

    def codes(self, features: Floats) -> Codes:
        """(n, d) -> (n, bits / 8) of uint8."""
        return np.packbits(self.project(self.centred(features)) > 0, axis=1)

    def centred(self, features: Floats) -> Floats:
        features = unit(features)
        # With no fitted centre, a feature's own mean removes most of what all pictures share.
        centre = features.mean(axis=1, keepdims=True) if self._centre is None else self._centre
        return features - centre

    def word_codes(self, features: Floats) -> Codes:
        """Words lie apart from pictures, so they have a centre of their own."""
        return self.query_codes(unit(features) - self._word_centre)

    def query_codes(self, centred: Floats) -> Codes:
        """Eight codes for one centred feature (1, d).

        Their mean Hamming distance to a picture weighs each bit by how sure the query is of it.
        """
        projected = self.project(centred)
        return np.packbits(projected > _DITHER * projected.std(), axis=1)

    def project(self, centred: Floats) -> Floats:
        if self._basis is not None:
            centred = centred @ self._basis
        count, size = len(centred), self._flips.shape[1]
        values = np.zeros((count, size), np.float32)
        values[:, : centred.shape[1]] = centred
        for flips in self._flips:
            # A large Hadamard matrix is the Kronecker product of two small ones.
            grid = (values * flips).reshape(count, size // _BLOCK, _BLOCK)
            values = (_hadamard(size // _BLOCK) @ grid @ _hadamard(_BLOCK)).reshape(count, size)
        return values[:, : self._bits]


@cache
def _hadamard(size: int) -> Floats:
    index = np.arange(size)
    signs = (-1.0) ** np.bitwise_count(index[:, None] & index)
    return np.asarray(signs / np.sqrt(size), np.float32)
