"""Brings a folder's labels and a library's codes together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Ids
from ..progress import OnProgress, ignore_progress
from ..search.fusion import check_views, rescale
from .labels import Labelled
from .trial import FileCodes

if TYPE_CHECKING:
    from ..library import Library


@dataclass(frozen=True)
class IndexedSet:
    labelled: Labelled
    codes: FileCodes  # In the order of `labelled`.
    weights: dict[str, float]  # The library's default, over the views in use.
    recipes: dict[str, str]


def index_set(
    library: "Library",
    labelled: Labelled,
    views: Collection[str] | None = None,
    progress: OnProgress = ignore_progress,
) -> IndexedSet:
    """Index the labelled files and fetch their codes. Those that cannot be read are left out."""
    views = views or library.views.keys()
    check_views(views, library.views)
    library.index(labelled.folder, only=labelled.paths, progress=progress)
    rows = library.rows_of(labelled.paths)
    labelled = labelled.only([path for path in labelled.paths if path in rows])
    codes = stored_codes(library, [rows[path] for path in labelled.paths], views)
    recipes = {view: library.views[view].recipe for view in views}
    return IndexedSet(labelled, codes, default_weights(library, views), recipes)


def stored_codes(library: "Library", rows: Sequence[Ids], views: Collection[str]) -> FileCodes:
    """`rows` holds each file's rows."""
    snapshot, flat = library.snapshot(), np.concatenate(rows)
    codes = {view: snapshot.codes(view, flat) for view in views}
    return FileCodes(codes, np.cumsum([0, *map(len, rows)]))


def default_weights(library: "Library", views: Collection[str]) -> dict[str, float]:
    """Added views start at weight 0, so a choice of only those is weighed evenly."""
    weights = library.weights
    return rescale(weights if any(map(weights.get, views)) else dict.fromkeys(views, 1), views)
