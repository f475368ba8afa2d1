"""Brings a folder's labels and a library's codes together."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..library import Library
from ..runtime.arrays import Ids, Mask
from ..runtime.progress import OnProgress, ignore_progress
from ..search.fusion import check_views, rescale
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
    check_views(views, library.views)
    library.index(labelled.folder, only=labelled.paths, progress=progress)
    rows, snapshot = library.rows_of(labelled.paths), library.snapshot()
    firsts = np.array([held[0] if len(held) else -1 for held in rows.values()], np.int64)
    usable = have_views(snapshot, firsts, views)
    labelled = labelled.only(list(compress(rows, usable)))
    files = [rows[path] for path in labelled.paths]
    codes = {view: snapshot.codes(view, np.concatenate(files)) for view in views}
    return IndexedSet(
        labelled,
        FileCodes(codes, np.cumsum([0, *map(len, files)])),
        default_weights(library, views),
        {view: library.views[view].recipe for view in views},
    )


def have_views(snapshot: Snapshot, rows: Ids, views: Collection[str]) -> Mask:
    """A file lacks a view that was added while the file could not be read."""
    view_counts = np.zeros(len(snapshot.rows), np.int64)
    for view in views:
        for block in snapshot.blocks.get(view, []):
            view_counts[block.positions] += 1
    return np.isin(rows, snapshot.rows[view_counts == len(views)])


def default_weights(library: Library, views: Collection[str]) -> dict[str, float]:
    """Added views start at weight 0, so a choice of only those is weighed evenly."""
    weights = library.weights
    return rescale(weights if any(map(weights.get, views)) else dict.fromkeys(views, 1), views)
