"""Ranks stored codes against stored codes, by the distances, sums and votes of a search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..lanes import Lane, Weights
from ..runtime.arrays import Codes, Ids, Mask
from ..search.distances import measure
from ..search.fusion import fuse, lane_distances
from ..search.voting import MOST_FRAMES, query_frames, vote
from .labels import Labelled
from .protocols import Protocol

_BATCH_PAIRS = 1 << 19  # Pairs of rows whose distances are in memory at once.


@dataclass(frozen=True)
class FileCodes:
    """The codes of some files: one row for a picture, and one for each frame of a video."""

    codes: dict[str, Codes]  # By encoding.
    starts: Ids  # Each file's first row, and last the number of rows.
    lanes: Sequence[Lane] = ()  # Those that read the codes. With none, each code is a lane.

    @property
    def row_count(self) -> int:
        return int(self.starts[-1])

    def files_within(self, row_count: int) -> int:
        """About how many of these files have `row_count` rows in all when taken as queries."""
        frames = np.minimum(np.diff(self.starts), MOST_FRAMES)
        return int(row_count / frames.mean())

    def take(self, files: Ids, as_queries: bool = False) -> FileCodes:
        rows = [np.arange(self.starts[file], self.starts[file + 1]) for file in files]
        if as_queries:
            rows = [frames[query_frames(len(frames))] for frames in rows]
        flat = np.concatenate(rows)
        codes = {view: codes[flat] for view, codes in self.codes.items()}
        return FileCodes(codes, np.cumsum([0, *map(len, rows)]), self.lanes)


class Trial:
    """Some queries' distances to the searched files, measured once and ranked for any weights."""

    def __init__(
        self, labelled: Labelled, protocol: Protocol, queries: FileCodes, searched: FileCodes
    ) -> None:
        def alike(groups: Ids) -> Mask:
            same: Mask = groups[protocol.queries, None] == groups[protocol.searched]
            return same

        self._eligible = ~alike(labelled.sources)  # A file is its own source.
        self._junk = np.nonzero(~self._eligible)
        self._right = alike(labelled.classes) & self._eligible
        self._query_starts, self._file_starts = queries.starts, searched.starts[:-1]
        self._has_frames = (queries.row_count, searched.row_count) != self._right.shape
        measured = {
            name: measure(codes, queries.codes[name]) for name, codes in searched.codes.items()
        }
        mixed = {lane.name: lane_distances(lane, measured) for lane in searched.lanes}
        self._distances = mixed or measured

    def first_is_right(self, weights: Weights) -> Mask:
        """The first column of `ranked`, without the sorting."""
        first = self._scores(weights).argmin(axis=1, keepdims=True)
        return np.take_along_axis(self._right, first, axis=1)

    def ranked(self, weights: Weights, leading: Mask | None = None) -> Mask:
        """(queries, files), best first: true for right answers. Ties keep the files' order.

        The `leading` ones come before all the others.
        """
        scores = self._scores(weights)
        if leading is not None:
            return np.take_along_axis(
                self._right, np.lexsort((scores, ~(leading & self._eligible))), 1
            )
        if self._has_frames:
            return np.take_along_axis(self._right, scores.argsort(axis=1, kind="stable"), axis=1)
        # Sorting one integer made of distance, position and answer is five times as fast as a
        # stable argsort. Floats that are not negative order as their bits do.
        keys = scores.view(np.int32).astype(np.int64)
        keys <<= 32
        keys |= np.arange(keys.shape[1]) << 1
        keys |= self._right
        keys.sort(axis=1)
        return (keys.astype(np.uint8) & 1).view(np.bool_)

    def _scores(self, weights: Weights) -> NDArray[Any]:
        """(queries, files). Smaller is better, and a file that may not answer comes last."""
        scores: NDArray[Any] = fuse(self._distances, weights)
        if self._has_frames:
            # A picture is a video of one frame: its one vote leaves the order by distance.
            queries = zip(np.split(scores, self._query_starts[1:-1]), self._eligible, strict=True)
            scores = np.array(
                [vote(frames, self._file_starts, eligible).scores() for frames, eligible in queries]
            )
        scores[self._junk] = np.inf
        return scores


def whole_trial(labelled: Labelled, codes: FileCodes, protocol: Protocol) -> Trial:
    """For a protocol small enough to keep every distance. Long videos are thinned to that end."""
    queries, searched = (codes.take(files, as_queries=True) for files in protocol)
    return Trial(labelled, protocol, queries, searched)


def batched_trials(
    labelled: Labelled, codes: FileCodes, protocol: Protocol
) -> Iterator[tuple[Ids, Trial]]:
    """A few queries at a time with their trial, so that memory does not grow with the queries."""
    searched = codes.take(protocol.searched)
    most_frames = min(int(np.diff(codes.starts).max()), MOST_FRAMES)
    size = max(1, _BATCH_PAIRS // (searched.row_count * most_frames))
    for start in range(0, len(protocol.queries), size):
        files = protocol.queries[start : start + size]
        batch = Protocol(files, protocol.searched)
        yield files, Trial(labelled, batch, codes.take(files, as_queries=True), searched)
