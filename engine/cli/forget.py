"""Take a folder or a view out of the library.

Your pictures are not touched. A sub-folder stays left out until you index it by name.

examples:
  whyalike forget ~/Pictures/Scans
  whyalike forget --view text
  whyalike forget --vanished
"""

import argparse

from ..library import Library
from ..runtime.errors import WhyalikeError
from .output import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER")
    parser.add_argument("--view", action="append", default=[], metavar="NAME")
    parser.add_argument(
        "--vanished",
        action="store_true",
        help="only the files that vanished together, from FOLDER or from anywhere",
    )


def run(args: argparse.Namespace) -> None:
    if not (args.folder or args.view or args.vanished):
        raise WhyalikeError("Give a FOLDER, a --view or --vanished to forget.")
    with Library.open(args.library, create=False) as library:
        if args.vanished:
            say(f"Forgot the files that had vanished: {library.forget_vanished(args.folder):,}.")
        elif args.folder:
            library.forget(args.folder)
            say(f"Forgot {args.folder}.")
        if args.view:
            library.forget_view(*args.view)
            say(f"Forgot the view {', '.join(args.view)}.")
