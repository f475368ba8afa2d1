"""Find the weights that suit a folder.

With labels, a genetic algorithm fits the weights on one half of each class and
they are scored on the other half. Without labels, --transfer takes the weights
of the known class that most of FOLDER resembles; --teach makes the classes of
a labelled folder known. FOLDER is indexed first: without --library, into a
library of its own in the cache folder.

examples:
  whyalike tune ~/Pictures/Birds --save
  whyalike tune flowers --labels flowers17
  whyalike tune ~/Pictures/Garden --transfer
  whyalike tune ~/Pictures/Birds --teach
"""

import argparse
import dataclasses
from pathlib import Path

from ..evaluation.class_table import add_to_table, large_classes, learn_classes, own_table
from ..evaluation.indexed import default_weights, index_set
from ..evaluation.labels import Labelled, label_folder, list_folder, shuffled
from ..evaluation.plot import check_plot_path, plot_curves
from ..evaluation.protocols import fitting_protocol, split_protocol
from ..evaluation.results import Scores, Suggestion
from ..evaluation.scoring import score
from ..evaluation.transfer import SAMPLE_SIZE, known_classes, suggest_for_files
from ..evaluation.tuning import tune_set
from ..library import Library
from ..runtime.errors import WhyalikeError
from ..runtime.text import plain
from . import options
from .measuring import (
    add_shared_arguments,
    as_option,
    mention_left_out,
    print_scores,
    working_library,
)
from .output import print_json, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    task = parser.add_mutually_exclusive_group()
    task.add_argument(
        "--transfer",
        action="store_true",
        help="take the weights of the likest known class; with --labels, score them too",
    )
    task.add_argument(
        "--teach", action="store_true", help="add FOLDER's classes to the table for --transfer"
    )
    parser.add_argument(
        "--table",
        metavar="FILE.json",
        type=Path,
        help="the table of classes; default: your own, and for --transfer the shipped one too",
    )
    parser.add_argument(
        "--seed", type=options.positive, default=1, metavar="N", help="of the genetic algorithm"
    )
    parser.add_argument(
        "--save",
        action="store_true",
        help="make the weights the default of --library, or else of your own library",
    )


def run(args: argparse.Namespace) -> None:
    _check_options(args)
    if args.transfer and not (args.labels or args.column):
        weights = _transfer(args)
    else:
        labelled = label_folder(args.folder, args.labels or "folders", args.column)
        if args.teach:
            _teach(args, labelled)
            return
        weights = _tune(args, labelled)
    if args.save and weights:
        _save(args.library, weights)


def _check_options(args: argparse.Namespace) -> None:
    if args.table and not (args.transfer or args.teach):
        raise WhyalikeError("--table needs --transfer or --teach.")
    if args.teach and (args.save or args.plot):
        raise WhyalikeError("--teach finds weights for each class: none to --save or --plot.")
    if args.transfer and args.lanes:
        raise WhyalikeError("--lanes does not go with --transfer: the table decides the views.")
    if args.plot:
        if args.transfer and not args.labels:
            raise WhyalikeError("--plot needs --labels to score the weights by.")
        check_plot_path(args.plot)


def _tune(args: argparse.Namespace, labelled: Labelled) -> dict[str, float] | None:
    """The weights found, or with --transfer those of the class that fits, if one does."""
    fitting_protocol(labelled)  # Refuses too few pictures before the slow indexing.
    lanes: dict[str, Scores] = {}
    suggestion = None
    with (
        progress_bars() as progress,
        working_library(args, labelled.folder, progress) as (library, views),
    ):
        classes = known_classes(library, views, args.table) if args.transfer else None
        indexed = index_set(library, labelled, views, progress)
        tuning = tune_set(indexed, args.seed, progress)
        if classes:
            split = split_protocol(indexed.labelled)
            searched = [indexed.labelled.paths[file] for file in split.searched]
            suggestion = suggest_for_files(library, searched, classes, indexed.weights)
            [lanes["transferred weights"]] = score(indexed, split, [suggestion.weights], progress)
    lanes |= {"tuned weights": tuning.after, "default weights": tuning.before, **tuning.views}
    mention_left_out(tuning.left_out)
    if args.json:
        figures = dataclasses.asdict(tuning)
        if suggestion:
            transferred = dataclasses.asdict(lanes["transferred weights"])
            figures = {**dataclasses.asdict(suggestion), "after": transferred, "tuning": figures}
        print_json(figures)
    else:
        if suggestion:
            _print_suggestion(suggestion)
        print(f"Fitted on {tuning.fitted_on:,} files: {as_option(tuning.weights)}")
        print(f"Scored with {tuning.queries:,} others as queries:\n")
        print_scores(lanes)
    if args.plot:
        plot_curves(lanes, plain(Path(labelled.folder).name), args.plot)
    if suggestion:
        return suggestion.weights if suggestion.class_name else None
    return tuning.weights


def _transfer(args: argparse.Namespace) -> dict[str, float] | None:
    """The weights of the class that fits, if one does. Only the sample is indexed."""
    folder, files = list_folder(args.folder)
    sample = shuffled(files)[:SAMPLE_SIZE]
    with progress_bars() as progress, working_library(args, folder, progress) as (library, views):
        classes = known_classes(library, views, args.table)
        library.index(folder, only=sample, progress=progress)
        suggestion = suggest_for_files(library, sample, classes, default_weights(library, views))
    if args.json:
        print_json(dataclasses.asdict(suggestion))
    else:
        _print_suggestion(suggestion)
    return suggestion.weights if suggestion.class_name else None


def _teach(args: argparse.Namespace, labelled: Labelled) -> None:
    large_classes(labelled)  # Refuses too few pictures before the slow indexing.
    table = args.table or own_table()
    with progress_bars() as progress:
        with working_library(args, labelled.folder, progress) as (library, views):
            indexed = index_set(library, labelled, views, progress)
        classes = learn_classes(indexed, args.seed, progress)
    add_to_table(table, classes)
    mention_left_out(indexed.labelled.left_out)
    if args.json:
        print_json({"classes": {known.name: known.weights for known in classes}})
    else:
        total = len(labelled.class_names)
        print(plain(f"Added {len(classes):,} of {total:,} classes to {table}."))


def _print_suggestion(suggestion: Suggestion) -> None:
    print(plain(suggestion.message))
    print(f"Weights: {as_option(suggestion.weights)}")


def _save(path: str | None, weights: dict[str, float]) -> None:
    with Library.open(path) as library:
        library.save_weights({view: weight for view, weight in weights.items() if weight})
        say(f"Saved as the default weights of {library.path}.")
