"""Brings a folder's labels and a library's codes together."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..lanes import check_lanes, rescale
from ..library import Library
from ..runtime.arrays import Ids, Mask
from ..runtime.progress import OnProgress, ignore_progress
from ..search.snapshot import Snapshot
from .labels import Labelled
from .trial import FileCodes


@dataclass(frozen=True)
class IndexedSet:
    labelled: Labelled
    codes: FileCodes  # In the order of `labelled`.
    weights: dict[str, float]  # The library's default, over the views in use.
    recipes: dict[str, str]


def index_set(
    library: Library,
    labelled: Labelled,
    views: Collection[str] | None = None,
    progress: OnProgress = ignore_progress,
) -> IndexedSet:
    """Index the labelled files and fetch their codes. Those that cannot be read are left out."""
    views = views or library.views.keys()
    check_lanes(views, library.views)
    library.index(labelled.folder, only=labelled.paths, progress=progress)
    rows, snapshot = library.rows_of(labelled.paths), library.snapshot()
    firsts = np.array([held[0] if len(held) else -1 for held in rows.values()], np.int64)
    lanes = [library.views[view] for view in views]
    usable = have_codes(snapshot, firsts, [lane.current.name for lane in lanes])
    labelled = labelled.only(list(compress(rows, usable)))
    files = [rows[path] for path in labelled.paths]
    codes = {}
    for name in {one.name for lane in lanes for one in (lane.current, *lane.helpers)}:
        with suppress(KeyError):  # A deep pass that is switched off may not have seen them all.
            codes[name] = snapshot.codes(name, np.concatenate(files))
    return IndexedSet(
        labelled,
        FileCodes(codes, np.cumsum([0, *map(len, files)]), lanes),
        default_weights(library, views),
        {lane.name: lane.current.recipe for lane in lanes},
    )


def have_codes(snapshot: Snapshot, rows: Ids, encodings: Collection[str]) -> Mask:
    """A file lacks an encoding that was added while the file could not be read."""
    counts = np.zeros(len(snapshot.rows), np.int64)
    for encoding in encodings:
        for block in snapshot.blocks.get(encoding, []):
            counts[block.positions] += 1
    return np.isin(rows, snapshot.rows[counts == len(encodings)])


def default_weights(library: Library, views: Collection[str]) -> dict[str, float]:
    """Added views start at weight 0, so a choice of only those is weighed evenly."""
    weights = library.weights
    return rescale(weights if any(map(weights.get, views)) else dict.fromkeys(views, 1), views)
