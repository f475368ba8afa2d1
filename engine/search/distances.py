"""How far stored codes are from a query's. Arrays in, arrays out."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Codes, Floats, Ids

MISSING = 65535  # The row lacks this view.
_STEPS = MISSING - 1
_BIT_SPREAD = 0.06  # The standard deviation that distances between bit codes typically have.
_SAMPLE = 4096
_TASK_BYTES = 16 << 20
_CACHED_ROWS, _CACHED_WORDS = 1024, 1 << 16

_threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "scan")


class Block(NamedTuple):
    codes: Codes
    positions: slice | Ids  # Where these codes' rows stand among all the rows.


@dataclass(frozen=True, slots=True)
class Distances:
    """One view's distances from a query to every row, kept compact so that mixing is quick."""

    steps: NDArray[np.uint16]  # (query frames, rows); a still has one frame.
    step: float  # steps * step is the distance, from 0 to 1.
    complete: bool  # No row is MISSING.

    @classmethod
    def of(cls, values: Floats) -> Distances:
        """From distances between 0 and 1, with NaN where a row lacks the view."""
        scaled = values * np.float32(_STEPS)
        steps = np.fmin(np.rint(scaled, out=scaled), MISSING, out=scaled).astype(np.uint16)
        return cls(steps, 1 / _STEPS, bool(steps.max(initial=0) < MISSING))

    def values(self, curve: Callable[[Floats], NDArray[Any]] | None = None) -> Floats:
        """With NaN where a row lacks the view. `curve` maps each distance to another."""
        if curve is None and self.complete:
            return self.steps * np.float32(self.step)
        possible = np.arange(round(1 / self.step) + 1, dtype=np.float32) * np.float32(self.step)
        table = np.full(MISSING + 1, np.nan, np.float32)
        table[: len(possible)] = curve(possible) if curve else possible
        return table[self.steps]


class _Hamming:
    """Counts differing bits with NumPy until the time lost would have paid for loading Numba."""

    _BREAK_EVEN_BYTES = 400 << 20

    def __init__(self) -> None:
        self._bytes_counted = 0
        self._kernel: Callable[..., None] | None = None

    def compile(self) -> None:
        if find_spec("numba") is None:  # The desktop app leaves it out.
            return
        from .popcount import count_differing_bits

        words = np.zeros((1, 1), np.uint64)
        count_differing_bits(words, words[0], np.zeros(1, np.uint16))
        self._kernel = count_differing_bits

    def expect(self, byte_count: int) -> None:
        self._bytes_counted += byte_count
        if self._kernel is None and self._bytes_counted > self._BREAK_EVEN_BYTES:
            self.compile()

    def __call__(self, codes: Codes, queries: Codes) -> NDArray[np.uint16]:
        """(queries, codes) counts. Both hold packed bits, a multiple of 64 to a code."""
        words = np.ascontiguousarray(codes).view(np.uint64)
        counts = np.empty((len(queries), len(codes)), np.uint16)
        for query, out in zip(np.array(queries).view(np.uint64), counts, strict=True):
            if self._kernel:
                self._kernel(words, query, out)
                continue
            rows = _CACHED_WORDS // words.shape[1]
            for start in range(0, len(words), rows):
                part = slice(start, start + rows)
                np.bitwise_count(words[part] ^ query).sum(axis=1, dtype=np.uint16, out=out[part])
        return counts


hamming = _Hamming()


def euclidean(codes: Codes, queries: Codes) -> Floats:
    """(queries, codes) distances, by differences, so that equal codes give exactly 0."""
    squares = np.empty((len(queries), len(codes)), np.float32)
    for start in range(0, len(codes), _CACHED_ROWS):
        part = slice(start, start + _CACHED_ROWS)
        floats = codes[part].astype(np.float32, copy=False)
        for query, out in zip(queries.astype(np.float32), squares, strict=True):
            difference = floats - query
            np.einsum("ij,ij->i", difference, difference, out=out[part])
    return np.sqrt(squares)


def measure(codes: Codes, queries: Codes) -> Distances:
    """Distances from each query to each code, exactly as a search has them."""
    return scan([Block(codes, slice(0, len(codes)))], len(codes), queries)


def scan(blocks: Sequence[Block], row_count: int, queries: Codes) -> Distances:
    """Distances from each query to every row, on all cores."""
    if queries.dtype != np.uint8:
        lengths = np.full((len(queries), row_count), np.nan, np.float32)
        fill(lengths, euclidean, blocks, queries)
        return Distances.of(stretch(lengths))
    hamming.expect(len(queries) * sum(block.codes.nbytes for block in blocks))
    counts = np.full((len(queries), row_count), MISSING, np.uint16)
    fill(counts, hamming, blocks, queries)
    complete = sum(len(block.codes) for block in blocks) == row_count
    return Distances(counts, 1 / (queries.shape[1] * 8), complete)


def fill(
    out: NDArray[Any],
    metric: Callable[[Codes, Codes], NDArray[Any]],
    blocks: Sequence[Block],
    queries: Codes,
) -> None:
    def fill_one(block: Block) -> None:
        out[:, block.positions] = metric(block.codes, queries)

    parts = [part for block in blocks for part in _split(block)]
    if len(parts) == 1:
        fill_one(parts[0])
    else:
        list(_threads.map(fill_one, parts))


def _split(block: Block) -> list[Block]:
    codes, positions = block
    rows = max(1, _TASK_BYTES // (codes.shape[1] * codes.itemsize))
    parts = []
    for start in range(0, len(codes), rows):
        stop = min(start + rows, len(codes))
        if isinstance(positions, slice):
            where = slice(positions.start + start, positions.start + stop)
            parts.append(Block(codes[start:stop], where))
        else:
            parts.append(Block(codes[start:stop], positions[start:stop]))
    return parts


def stretch(values: Floats) -> Floats:
    """Map each frame's distances, in order, into 0..1 with the middle and spread of bit codes."""
    return np.array([stretched(frame, like=frame) for frame in values], np.float32)


def stretched(values: Floats, like: Floats) -> Floats:
    """By the curve that stretches `like`.

    That is d^p / (d^p + median^p): 0 stays 0, and no two distances are clipped together.
    """
    sample = like[:: max(1, len(like) // _SAMPLE)]
    sample = sample[sample > 0]  # Also drops NaN.
    if not len(sample):
        sample = np.append(like[like > 0], np.float32(1))
    median, spread = float(np.median(sample)), float(sample.std())
    power = np.clip(4 * median * _BIT_SPREAD / max(spread, 1e-9), 1, 16)
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(1 / (1 + (median / values) ** np.float32(power)))
