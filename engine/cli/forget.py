"""Take a folder or a view out of the library.

Your pictures are not touched. A sub-folder stays left out until you index it by name.

examples:
  whyalike forget ~/Pictures/Scans
  whyalike forget --view text
"""

import argparse

from ..library import Library
from ..runtime.errors import WhyalikeError
from .output import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER")
    parser.add_argument("--view", action="append", default=[], metavar="NAME")


def run(args: argparse.Namespace) -> None:
    if not args.folder and not args.view:
        raise WhyalikeError("Give a FOLDER or a --view to forget.")
    with Library.open(args.library, create=False) as library:
        if args.folder:
            library.forget(args.folder)
            say(f"Forgot {args.folder}.")
        if args.view:
            library.forget_view(*args.view)
            say(f"Forgot the view {', '.join(args.view)}.")
