"""Weights for a collection without labels, taken from the class that most of it resembles."""

from collections.abc import Collection, Sequence
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from ..lanes import Weights
from ..library import Library
from ..runtime.arrays import Codes, Ids
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress, ignore_progress
from ..search.distances import measure
from ..search.query import Filter
from .class_table import (
    CLASSIFYING_VIEW,
    SHIPPED_TABLE,
    KnownClass,
    own_table,
    prototypes,
    read_table,
)
from .indexed import have_codes
from .results import Suggestion

SAMPLE_SIZE = 200

_REACH = 0.44  # A picture further than this from every prototype is of no known class.
_LEAST_SHARE = 0.2  # Of the sample, for the leading class to speak for the collection.


def suggest_weights(
    library: Library, folder: StrPath | None = None, progress: OnProgress = ignore_progress
) -> Suggestion:
    """Judge by a sample of what is indexed already: the whole library, or one folder of it."""
    progress(Progress("Classifying a sample"))
    classes = known_classes(library, library.views)
    rows = library.collection(Filter(folder=folder))
    sample = np.random.default_rng(0).choice(rows, min(len(rows), SAMPLE_SIZE), replace=False)
    return _suggest(library, sample, classes, library.weights)


def suggest_for_files(
    library: Library, paths: Sequence[str], classes: Sequence[KnownClass], weights: Weights
) -> Suggestion:
    """Judge by the first of `paths`, which are indexed and in random order."""
    files = library.rows_of(paths[:SAMPLE_SIZE]).values()
    middles = np.array([rows[len(rows) // 2] for rows in files if len(rows)], np.int64)
    return _suggest(library, middles, classes, weights)


def known_classes(
    library: Library, views: Collection[str], table: Path | None = None
) -> list[KnownClass]:
    """Those made with these views, from `table` or else the user's and the shipped."""
    tables: list[Traversable] = [table] if table else [SHIPPED_TABLE]
    if table is None and own_table().exists():
        tables.insert(0, own_table())
    recipes = {view: library.views[view].current.recipe for view in views}
    classes = [
        known
        for source in tables
        for known in read_table(source)
        if known.recipes.items() <= recipes.items()
    ]
    if not classes:
        raise WhyalikeError(
            "No class in the table was made with this library's views: "
            "add some with `whyalike tune LABELLED_FOLDER --teach`."
        )
    return classes


def _suggest(
    library: Library, rows: Ids, classes: Sequence[KnownClass], weights: Weights
) -> Suggestion:
    snapshot = library.snapshot()
    encoding = library.views[CLASSIFYING_VIEW].current.name
    rows = rows[have_codes(snapshot, rows, [encoding])]
    if not len(rows):
        raise WhyalikeError("There are no indexed pictures to suggest weights for.")
    return classify(snapshot.codes(encoding, rows), classes, weights)


def classify(sample: Codes, classes: Sequence[KnownClass], weights: Weights) -> Suggestion:
    """Each code votes for its nearest class. Where none wins clearly, `weights` stay."""
    distances = measure(prototypes(classes), sample).values()
    nearest = distances.argmin(axis=1)[distances.min(axis=1) <= _REACH]
    votes = np.bincount(nearest, minlength=len(classes))
    winner, most = classes[int(votes.argmax())], int(votes.max())
    if most < _LEAST_SHARE * len(sample):
        return Suggestion(dict(weights), None, 0, len(sample))
    transferred = {view: winner.weights.get(view, 0.0) for view in weights}
    return Suggestion(transferred, f"{winner.name} ({winner.set_name})", most, len(sample))
