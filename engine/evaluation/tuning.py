"""Finds the weights that suit a labelled folder."""

from collections.abc import Sequence

from ..lanes import Weights
from ..library import Library
from ..runtime.disk import StrPath
from ..runtime.progress import OnProgress, ignore_progress
from .genetic import Genes, evolve
from .indexed import IndexedSet, index_set
from .labels import label_folder
from .metrics import average_precision
from .protocols import Protocol, fitting_protocol, sampled, split_protocol
from .results import Tuning
from .scoring import score
from .trial import whole_trial

_MOST_ROWS = 1000  # Pictures or frames to fit on. A few weights need no more.


def tune(
    library: Library,
    folder: StrPath,
    labels: str = "folders",
    column: str | None = None,
    progress: OnProgress = ignore_progress,
) -> Tuning:
    """Index the labelled files of `folder` into `library` and tune on them. Saves no weights."""
    labelled = label_folder(folder, labels, column)
    fitting_protocol(labelled)  # Refuses too few pictures before the slow indexing.
    return tune_set(index_set(library, labelled, progress=progress), progress=progress)


def tune_set(indexed: IndexedSet, seed: int = 1, progress: OnProgress = ignore_progress) -> Tuning:
    """Fit on the searched half of the split, and score with the other half as queries."""
    labelled, views = indexed.labelled, list(indexed.weights)
    fitting = sampled(labelled, fitting_protocol(labelled), indexed.codes.files_within(_MOST_ROWS))
    weights = best_weights(indexed, fitting, seed, progress)
    split = split_protocol(labelled)
    mixes: Sequence[Weights] = [weights, indexed.weights, *({view: 1.0} for view in views)]
    after, before, *alone = score(indexed, split, mixes, progress)
    return Tuning(
        weights=weights,
        after=after,
        default_weights=indexed.weights,
        before=before,
        views=dict(zip(views, alone, strict=True)),
        fitted_on=len(fitting.searched),
        queries=len(split.queries),
        left_out=labelled.left_out,
    )


def best_weights(
    indexed: IndexedSet, protocol: Protocol, seed: int = 1, progress: OnProgress = ignore_progress
) -> dict[str, float]:
    """The weights with the highest precision at 1, and among those the highest mAP."""
    trial = whole_trial(indexed.labelled, indexed.codes, protocol)

    def weights(genes: Genes) -> dict[str, float]:
        return dict(zip(indexed.weights, genes, strict=True))

    def precision_at_1(genes: Genes) -> float:
        return float(trial.first_is_right(weights(genes)).mean())

    def mean_average_precision(genes: Genes) -> float:
        return float(average_precision(trial.ranked(weights(genes))).mean())

    start = list(indexed.weights.values())
    return weights(evolve(precision_at_1, mean_average_precision, start, seed, progress))
