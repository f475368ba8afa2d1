"""Groups of copies. Codes propose pairs, nearest first, and thumbnails decide."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Ids
from ...errors import WhyalikeError
from ...progress import OnProgress, Progress, ignore_progress
from ...store.records import Item
from ..groups import Groups
from ..signatures import signatures
from .copies import are_different_shots, is_copy
from .neighbours import NEIGHBOURS, near_pairs

if TYPE_CHECKING:
    from ...library import Library

_FARTHEST = 0.34  # Unrelated pictures differ in about half of their bits.
_BATCH = 256
# Pairs are looked at while they keep yielding copies. Each look spends one unit of patience, and
# each copy restores some. So no threshold on codes has to suit every view and every collection.
_PATIENCE = 12_000
_PATIENCE_A_PICTURE = 0.12
_PATIENCE_A_COPY = 5


def find_duplicates(library: "Library", progress: OnProgress = ignore_progress) -> list[list[Item]]:
    """The best copy first in each group. Videos count only where their files are the same."""
    snapshot, views = library.snapshot(), library.views
    if not any(view.bits for view in views.values()):
        raise WhyalikeError("Finding copies needs a view with bit codes, such as rgb: add one.")
    groups = Groups()
    rows = snapshot.rows[snapshot.live & ~snapshot.is_frame]
    while len(rows) > 1:
        if (signed := signatures(views, snapshot, rows)) is None:
            raise WhyalikeError("No view has codes for every picture yet: finish indexing first.")
        _join_copies(library, rows[near_pairs(signed, _FARTHEST, progress)], groups, progress)
        # Members of a large group may have found only each other, so their leaders go again.
        leaders = [row for row, group in groups.members().items() if len(group) > NEIGHBOURS]
        if len(leaders) == len(rows):
            break
        rows = np.array(leaders, np.int64)

    starts = snapshot.file_starts
    first_frames = snapshot.rows[starts[(snapshot.live & snapshot.is_frame)[starts]]]
    first_with: dict[bytes, int] = {}
    for video in library.items(first_frames.tolist()):
        groups.join(video.row, first_with.setdefault(video.fingerprint, video.row))

    found = defaultdict(list)
    for item in library.items(row for group in groups.members().values() for row in group):
        found[groups.leader(item.row)].append(item)
    ranked = [sorted(group, key=_best_first) for group in found.values() if len(group) > 1]
    return sorted(ranked, key=lambda group: group[0].path)


def _join_copies(library: "Library", pairs: Ids, groups: Groups, progress: OnProgress) -> None:
    patience = max(_PATIENCE, _PATIENCE_A_PICTURE * len(library.snapshot().file_starts))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
        for start in range(0, len(pairs), _BATCH):
            if patience <= 0:
                break
            progress(Progress("Comparing similar pictures", start, len(pairs), "pairs"))
            batch = [p for p in pairs[start : start + _BATCH].tolist() if not groups.are_joined(*p)]
            items = {item.row: item for item in library.items({row for p in batch for row in p})}
            batch = [
                (a, b)
                for a, b in batch
                if a in items and b in items and not are_different_shots(items[a], items[b])
            ]
            thumbnails = library.thumbnails({row for pair in batch for row in pair})
            batch = [(a, b) for a, b in batch if a in thumbnails and b in thumbnails]
            firsts, seconds = ([thumbnails[pair[side]] for pair in batch] for side in (0, 1))
            for pair, verdict in zip(batch, threads.map(is_copy, firsts, seconds), strict=True):
                patience += _PATIENCE_A_COPY if verdict else -1
                if verdict:
                    groups.join(*pair)


def _best_first(item: Item) -> tuple[object, ...]:
    is_link = item.online and os.path.islink(item.path)  # Deleting its target would lose both.
    pixels = item.width * item.height
    return is_link, -pixels, item.taken is None, -item.size, item.modified, item.path
