"""The compiled Hamming kernel. Importing it takes half a second; see `distances.hamming`."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


# `parallel=True` aborts when two threads call at once, so callers bring their own threads.
@numba.njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def count_differing_bits(
    codes: NDArray[np.uint64], query: NDArray[np.uint64], out: NDArray[np.uint16]
) -> None:
    if codes.shape[1] == 1:  # Written out, so that the compiler can take many rows a step.
        words, wanted = codes.reshape(-1), query[0]
        for row in range(len(words)):
            out[row] = _popcount(words[row] ^ wanted)
        return
    # Two halves side by side: one stream of reads leaves a fifth of the memory's speed unused.
    half = (len(codes) + 1) // 2
    for first in range(half):
        second = min(first + half, len(codes) - 1)
        first_count = second_count = np.uint64(0)
        for word in range(codes.shape[1]):
            first_count += _popcount(codes[first, word] ^ query[word])
            second_count += _popcount(codes[second, word] ^ query[word])
        out[first], out[second] = first_count, second_count
