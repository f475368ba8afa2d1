"""Measure how well each lane finds pictures of the same class.

Each picture or clip of FOLDER is a query against all the others, unless the
set's own protocol or --split says otherwise. FOLDER is indexed first: without
--library, into a library of its own in the cache folder.

examples:
  whyalike evaluate ~/Pictures/Birds
  whyalike evaluate shop --labels shop/labels.csv --column colour
  whyalike evaluate flowers --labels flowers17 --split --plot curves.png
"""

import argparse
import dataclasses
from pathlib import Path

from ..evaluation.indexed import index_set
from ..evaluation.labels import label_folder
from ..evaluation.plot import check_plot_path, plot_curves
from ..evaluation.protocols import own_protocol, split_protocol
from ..evaluation.scoring import evaluate
from ..lanes import check_lanes, rescale
from ..runtime.text import plain
from . import options
from .measuring import (
    add_shared_arguments,
    as_option,
    mention_left_out,
    print_scores,
    working_library,
)
from .output import print_json, progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    parser.add_argument(
        "--split", action="store_true", help="half of each class queries the other half"
    )
    parser.add_argument(
        "--weights",
        metavar="VIEW=W,...",
        type=options.weights,
        help="of the fused lane; default: the library's",
    )
    parser.add_argument(
        "--confirm", action="store_true", help="also score the fused lane as `search` confirms it"
    )


def run(args: argparse.Namespace) -> None:
    # Mistakes are refused before the slow indexing.
    labelled = label_folder(args.folder, args.labels or "folders", args.column)
    (split_protocol if args.split else own_protocol)(labelled)
    if args.plot:
        check_plot_path(args.plot)
    with (
        progress_bars() as progress,
        working_library(args, labelled.folder, progress) as (library, views),
    ):
        if args.weights is not None:
            check_lanes(args.weights, views)
            rescale(args.weights, views)
        indexed = index_set(library, labelled, views, progress)
        confirm_in = library if args.confirm else None
        result = evaluate(indexed, args.split, args.weights, progress, confirm_in)
    mention_left_out(result.left_out)
    if args.json:
        print_json(dataclasses.asdict(result))
    else:
        print(
            f"{result.queries:,} queries against {result.searched:,} files "
            f"in {result.classes:,} classes; fused is {as_option(result.weights)}\n"
        )
        print_scores(result.lanes)
    if args.plot:
        plot_curves(result.lanes, plain(Path(labelled.folder).name), args.plot)
