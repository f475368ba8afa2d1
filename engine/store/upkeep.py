"""Keeping shards few and free of removed files, and finding damage."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..runtime.arrays import Ids
from ..runtime.progress import OnProgress, Progress
from . import coverage
from .database import is_damage
from .schema import FRAME_BITS, SHARDS_FOLDER, select_ids
from .shards import DamagedShard, Shard, read_shard
from .writer import Writer

_FAN_IN = 8  # Merging only shards of like size rewrites a code a few times in all.
_FULL_ROWS = 1 << 15  # Bounds the memory and the pause that one merge takes.
_MOST_REMOVED = 0.1
_RECHECK_S = 3600
_THUMBNAILS_AT_ONCE = 2048


def merge_small_shards(writer: Writer) -> None:
    while True:
        contents = writer.catalogue.shard_list()
        tiers: dict[tuple[str, int], list[Shard]] = defaultdict(list)
        for shard in contents.shards:
            if shard.row_count < _FULL_ROWS:
                tiers[shard.encoding, max(0, shard.row_count.bit_length() - 7) // 3].append(shard)
        groups = [shards[:_FAN_IN] for shards in tiers.values() if len(shards) >= _FAN_IN]
        if not groups:
            return
        for group in groups:
            _rewrite(writer, group, contents.removed)
        writer.sweep()


def purge_removed(writer: Writer, *, always: bool = False) -> None:
    """Rewrite the shards that hold removed files, once these are many."""
    contents = writer.catalogue.shard_list()
    removed = contents.removed
    if not len(removed):
        return
    if always or len(removed) > _MOST_REMOVED * sum(writer.catalogue.counts()):
        for shard in contents.shards:
            _rewrite(writer, [shard], removed)
            writer.sweep()
        with writer.transaction():
            writer.sql.execute("DELETE FROM removed")


def heal(writer: Writer, retry: bool, progress: OnProgress) -> None:
    """Find what is damaged and can be made again, and note it as missing."""
    shards = writer.catalogue.shard_list().shards
    damaged = set()
    for done, shard in enumerate(shards):
        progress(Progress("Checking the library", done, len(shards), "shards"))
        if not _is_sound(writer.library, shard):
            damaged.add(shard.encoding)
    is_trusted = writer.trusts_thumbnails and not retry  # A failing disk changes no time stamp.
    lost = [] if is_trusted else _files_without_thumbnails(writer, progress)
    if damaged or lost:
        with writer.transaction():
            for encoding in damaged:
                coverage.recount(writer.sql, writer.library, encoding)
            coverage.note_missing(writer.sql, lost, coverage.THUMBNAIL)
    writer.trusts_thumbnails = True
    if retry:
        with writer.unseen_transaction():
            writer.forgive_failures()


def _is_sound(library: Path, shard: Shard) -> bool:
    try:
        status = (library / SHARDS_FOLDER / shard.name).stat()
        _read_once(library, shard, status.st_ctime_ns, time.time() // _RECHECK_S)
    except FileNotFoundError, DamagedShard:
        return False
    return True


@lru_cache(maxsize=4096)
def _read_once(library: Path, shard: Shard, changed_ns: int, period: float) -> None:
    """A window looks for changes often, and need not read every code each time."""
    read_shard(library, shard)


def _files_without_thumbnails(writer: Writer, progress: OnProgress) -> list[int]:
    rows = f"""SELECT id << {FRAME_BITS} AS id FROM files WHERE width AND duration IS NULL
        UNION ALL SELECT row FROM frames"""
    wanted = np.sort(select_ids(writer.sql, rows))
    # A JPEG's first and last two bytes are fixed.
    query = """SELECT row AS id FROM thumbnails WHERE row BETWEEN ? AND ?
        AND substr(jpeg, 1, 2) = x'ffd8' AND substr(jpeg, -2) = x'ffd9'"""
    sound = [wanted[:0]]
    try:
        for start in range(0, len(wanted), _THUMBNAILS_AT_ONCE):
            progress(Progress("Checking thumbnails", start, len(wanted)))
            bounds = wanted[start : start + _THUMBNAILS_AT_ONCE][[0, -1]].tolist()
            sound.append(select_ids(writer.sql, query, bounds))
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        writer.discard_thumbnails()
        sound = sound[:1]
    return list(np.unique(np.setdiff1d(wanted, np.concatenate(sound)) >> FRAME_BITS).tolist())


def _rewrite(writer: Writer, shards: Sequence[Shard], removed: Ids) -> None:
    parts = []
    for shard in shards:
        with suppress(DamagedShard):
            parts.append(read_shard(writer.library, shard))
    kept = [~np.isin(rows >> FRAME_BITS, removed) for rows, _ in parts]
    if len(shards) == len(parts) == 1 and kept[0].all():
        return
    with writer.transaction():
        writer.drop_shards(shards)
        if any(keep.any() for keep in kept):
            keep = np.concatenate(kept)
            rows, codes = (np.concatenate(column)[keep] for column in zip(*parts, strict=True))
            writer.add_shard(shards[0].encoding, rows, codes)
        if len(parts) < len(shards):
            coverage.recount(writer.sql, writer.library, shards[0].encoding)
