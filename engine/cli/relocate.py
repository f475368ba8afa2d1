"""Point a folder of the library at its new place.

Its pictures keep their codes. Use it after copying a folder to another drive.

examples:
  whyalike relocate /media/old/Photos /media/new/Photos
"""

import argparse

from ..library import Library
from .index import print_report
from .output import progress_bars


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")


def run(args: argparse.Namespace) -> None:
    with Library.open(args.library, create=False) as library, progress_bars() as bars:
        library.relocate(args.old, args.new)
        report = library.index(args.new, progress=bars)
    print_report(report)
