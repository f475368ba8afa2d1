"""Keeping shards few, sound and free of removed files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..runtime.arrays import Ids
from .schema import FRAME_BITS
from .shards import DamagedShard, Shard, read_shard
from .writer import Writer

_FAN_IN = 8  # Merging only shards of like size rewrites a code a few times in all.
_FULL_ROWS = 1 << 15  # Bounds the memory and the pause that one merge takes.
_MOST_REMOVED = 0.1


def merge_small_shards(writer: Writer) -> None:
    while True:
        contents = writer.catalogue.contents()
        tiers: dict[tuple[str, int], list[Shard]] = defaultdict(list)
        for shard in contents.shards:
            if shard.row_count < _FULL_ROWS:
                tiers[shard.view, max(0, shard.row_count.bit_length() - 7) // 3].append(shard)
        groups = [shards[:_FAN_IN] for shards in tiers.values() if len(shards) >= _FAN_IN]
        if not groups:
            return
        for group in groups:
            _rewrite(writer, group, contents.removed)
        writer.sweep()


def purge_removed(writer: Writer, *, always: bool = False) -> None:
    """Rewrite the shards that hold removed files, once these are many."""
    contents = writer.catalogue.contents()
    removed = contents.removed
    if not len(removed):
        return
    if always or len(removed) > _MOST_REMOVED * sum(writer.catalogue.counts()):
        for shard in contents.shards:
            _rewrite(writer, [shard], removed)
            writer.sweep()
        with writer.transaction():
            writer.sql.execute("DELETE FROM removed")


def files_with_codes(writer: Writer) -> dict[str, list[Ids]]:
    """By view. Damaged shards are dropped, so that their files are read again."""
    files = defaultdict(list)
    for shard in writer.catalogue.contents().shards:
        try:
            files[shard.view].append(read_shard(writer.library, shard)[0] >> FRAME_BITS)
        except DamagedShard:
            with writer.transaction():
                writer.drop_shards([shard])
    return files


def _rewrite(writer: Writer, shards: Sequence[Shard], removed: Ids) -> None:
    parts = []
    for shard in shards:
        with suppress(DamagedShard):  # The next run finds that its files lack the view.
            parts.append(read_shard(writer.library, shard))
    kept = [~np.isin(rows >> FRAME_BITS, removed) for rows, _ in parts]
    if len(shards) == len(parts) == 1 and kept[0].all():
        return
    with writer.transaction():
        writer.drop_shards(shards)
        if any(keep.any() for keep in kept):
            keep = np.concatenate(kept)
            rows, codes = (np.concatenate(column)[keep] for column in zip(*parts, strict=True))
            writer.add_shard(shards[0].view, rows, codes)
