"""What `evaluate` and `tune` share: their options, their library and their table."""

import argparse
import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..evaluation.results import Scores
from ..lanes import DEEP_LANE, DEFAULT_LANES, check_lanes
from ..library import Library
from ..runtime.disk import cache_folder
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress
from . import options
from .output import print_table, say


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER")
    parser.add_argument(
        "--labels",
        metavar="RULE",
        help="folders (the default: one sub-folder a class), the file names of flowers17, "
        "ukbench, holidays or ucf, or a CSV file with a path column",
    )
    parser.add_argument("--column", metavar="NAME", help="the CSV file's label column")
    parser.add_argument(
        "--view",
        metavar="NAME[=SOURCE]",
        type=options.view_source,
        action="append",
        default=[],
        help="add a view, as `index` does; may be repeated",
    )
    parser.add_argument(
        "--lanes",
        metavar="VIEW,VIEW",
        type=lambda text: [name.strip() for name in text.split(",")],
        help="use these views and leave the others out",
    )
    parser.add_argument("--plot", metavar="OUT.png", type=Path, help="draw precision and recall")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


@contextmanager
def working_library(
    args: argparse.Namespace, folder: str, progress: OnProgress
) -> Iterator[tuple[Library, list[str]]]:
    """The library to index `folder` into, and the views to use.

    Without --library each folder has one in the cache, so that a second run need not index. A view
    that an earlier run added to that one counts only when it is asked for again.
    """
    is_deep = DEEP_LANE in dict(args.view)  # It changes Content too, so it has its own library.
    with Library.open(args.library or _cached_library(folder, is_deep)) as library:
        usual = library.views if args.library else DEFAULT_LANES
        views = list(dict.fromkeys([*usual, *(name for name, _ in args.view)]))
        check_lanes(args.lanes or (), views)
        for name, source in args.view:
            try:
                library.add_view(name, source, progress)
            except WhyalikeError:
                if args.library or name in usual or name not in library.views:
                    raise
                library.forget_view(name)  # An earlier run gave the name another source.
                library.add_view(name, source, progress)
        yield library, [view for view in views if view in (args.lanes or views)]


def _cached_library(folder: str, is_deep: bool) -> Path:
    digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    return cache_folder() / "evaluated" / f"{digest}{'-deep' * is_deep}.whyalike"


def print_scores(lanes: Mapping[str, Scores]) -> None:
    print_table(
        ("lane", "P@1", "P@10", "mAP", "4 x R@4", "mAP@5"),
        [
            (
                name,
                *(f"{100 * share:.2f}" for share in (lane.p_at_1, lane.p_at_10, lane.map)),
                f"{lane.right_in_4:.3f}",
                f"{100 * lane.map_at_5:.2f}",
            )
            for name, lane in lanes.items()
        ],
    )


def as_option(weights: Mapping[str, float]) -> str:
    """In the form that --weights takes."""
    return ",".join(f"{view}={round(weight, 3):g}" for view, weight in weights.items())


def mention_left_out(count: int) -> None:
    if count:
        say(f"Files left out because they have no label or cannot be read: {count:,}.")
