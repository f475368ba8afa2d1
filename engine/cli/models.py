"""Write the prepared models into a folder, for a machine that is offline.

Run it where there is a network, copy the folder over, and set WHYALIKE_MODELS to it there. That
machine then needs neither the network nor PyTorch, and the folder may be read-only. The four
default views are always written; --library adds every view of that library. With no FOLDER, the
models only go into this machine's cache.

examples:
  whyalike models /media/stick/models
  whyalike models /media/stick/models --deep --gpu
  WHYALIKE_MODELS=/media/stick/models whyalike index ~/Pictures
"""

import argparse
from pathlib import Path

from .output import print_table, progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", nargs="?", help="made if it is not there")
    parser.add_argument(
        "--view",
        metavar="NAME",
        action="append",
        default=[],
        help="also this built-in view, such as text; may be repeated",
    )
    parser.add_argument("--deep", action="store_true", help="also the deep pass's, as --view text")
    parser.add_argument("--gpu", action="store_true", help="also the weights, which a GPU runs")


def run(args: argparse.Namespace) -> None:
    from ..encodings.built_in import newest
    from ..encodings.model_files import supply_models
    from ..lanes import DEEP_LANE, DEFAULT_LANES
    from ..library import Library

    names = [*DEFAULT_LANES, *args.view, *[DEEP_LANE] * args.deep]
    definitions = [newest(name) for name in names]
    definitions += [newest(name) for one in definitions for name in one.brings]
    if args.library is not None:
        with Library.open(args.library, create=False) as library:
            definitions += [one.definition for lane in library.views.values() for one in lane.own]
    folder = Path(args.folder).expanduser() if args.folder else None
    with progress_bars() as progress:
        licences = supply_models(folder, definitions, progress, args.gpu)
    print_table(
        ["file", "MB", "licence"],
        [[path.name, round(path.stat().st_size / 1e6), terms] for path, terms in licences.items()],
    )
