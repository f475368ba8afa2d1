"""A library's codes in memory, as of one commit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ..lanes import REGIONS_LANE
from ..runtime.arrays import Codes, Ids, Mask
from ..store.catalogue import Catalogue, ShardList
from ..store.schema import FRAME_BITS, FRAME_MASK
from ..store.shards import DamagedShard, Shard, read_shard
from .distances import Block

_Loaded = Mapping[Shard, tuple[Ids, Codes]]


class Snapshot:
    def __init__(self, contents: ShardList, shards: _Loaded) -> None:
        self.generation = contents.generation
        self._shards = shards
        self.rows = _union(shards)  # Ascending, so a video's frames stand together.
        self.files: Ids = self.rows >> FRAME_BITS
        self.live: Mask = ~np.isin(self.files, contents.removed)
        self.blocks: dict[str, list[Block]] = {}  # By encoding.
        for shard, (rows, codes) in shards.items():
            positions = _run_in(self.rows, rows) or np.searchsorted(self.rows, rows)
            self.blocks.setdefault(shard.encoding, []).append(Block(codes, positions))

    @classmethod
    def load(cls, catalogue: Catalogue, previous: Snapshot | None, with_regions: bool) -> Snapshot:
        """Reads only the shards that `previous` does not hold."""
        loaded = dict(previous._shards) if previous else {}
        while True:
            contents = catalogue.shard_list()
            wanted = [one for one in contents.shards if with_regions or one.lane != REGIONS_LANE]
            try:
                for shard in wanted:
                    if shard not in loaded:
                        loaded[shard] = read_shard(catalogue.library, shard)
                return cls(contents, {shard: loaded[shard] for shard in wanted})
            except DamagedShard:
                if catalogue.generation() == contents.generation:  # So no merge has taken it.
                    raise

    @cached_property
    def file_starts(self) -> Ids:
        return np.flatnonzero(np.diff(self.files, prepend=-1))

    @cached_property
    def is_frame(self) -> Mask:
        return (self.rows & FRAME_MASK).astype(bool)

    def span(self, file: int) -> slice:
        """Where a file's rows stand."""
        start, stop = np.searchsorted(self.files, [file, file + 1])
        return slice(int(start), int(stop))

    def codes(self, encoding: str, rows: Ids) -> Codes:
        """The stored codes of `rows`, in their order. KeyError if one lacks the encoding."""
        has, codes = self.held_codes(encoding, rows)
        if not has.all():
            raise KeyError(encoding)
        return codes

    def held_codes(self, encoding: str, rows: Ids) -> tuple[Mask, Codes]:
        """Which of `rows` have the encoding, and their codes, with zeros for the others."""
        rows, example = np.asarray(rows), self.blocks[encoding][0].codes
        has = np.zeros(len(rows), bool)
        result = np.zeros((len(rows), example.shape[1]), example.dtype)
        lowest, highest = (rows.min(), rows.max()) if len(rows) else (0, -1)
        for shard, (held, codes) in self._shards.items():
            if shard.encoding == encoding and held[0] <= highest and lowest <= held[-1]:
                near = np.flatnonzero((rows >= held[0]) & (rows <= held[-1]))
                positions = np.searchsorted(held, rows[near])
                here = held[positions] == rows[near]
                result[near[here]], has[near[here]] = codes[positions[here]], True
        return has, result


def _union(shards: _Loaded) -> Ids:
    """Encodings nearly always hold the same rows, which is quick to confirm."""
    counts: Counter[str] = Counter()
    for shard in shards:
        counts[shard.encoding] += shard.row_count
    fullest = max(counts, key=counts.__getitem__, default=None)
    rows = _sorted([rows for shard, (rows, _) in shards.items() if shard.encoding == fullest])
    others = [held for held, _ in shards.values() if not _run_in(rows, held)]
    extra = [held[rows[np.searchsorted(rows, held) % len(rows)] != held] for held in others]
    return np.union1d(rows, np.concatenate(extra)) if any(map(len, extra)) else rows


def _sorted(parts: Sequence[Ids]) -> Ids:
    return np.sort(np.concatenate([np.empty(0, np.int64), *parts]), kind="stable")


def _run_in(rows: Ids, part: Ids) -> slice | None:
    start = int(np.searchsorted(rows, part[0]))
    run = slice(start, start + len(part))
    return run if np.array_equal(rows[run], part) else None
