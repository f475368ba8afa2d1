"""Index the sample collection, search it and save a contact sheet.

The samples get a library of their own.

examples:
  whyalike demo
  whyalike demo --sheet lanes.png
"""

import argparse

from ..export.files import check_sheet_path
from ..search.query import Example, Filter
from .output import progress_bars, say
from .search import print_lanes, read_lanes, save_sheet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sheet", default="whyalike-demo.png", metavar="OUT.png")


def run(args: argparse.Namespace) -> None:
    from ..samples.demo import open_demo

    check_sheet_path(args.sheet)
    say("Drawing the sample collection.")
    library, folder, query = open_demo(library=args.library)
    with library:
        with progress_bars() as bars:
            report = library.index(folder, progress=bars)
        say(str(report))
        ranking = library.search(query, Filter(not_files=[query])).confirmed()
        lanes = read_lanes(ranking, None, 8)
        print_lanes(library, str(query), ranking, None, lanes)
        save_sheet(library, lanes, args.sheet, Example(query))
