"""List groups of copies: resized, recompressed or lightly edited.

The best copy of each group comes first, marked with a star: the one with the most pixels, then
the one that kept its capture date, then the largest file. Nothing is deleted.

examples:
  whyalike duplicates
  whyalike duplicates --json
"""

import argparse

from ..library import Library
from .output import plain, print_json, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="one line for each group")


def run(args: argparse.Namespace) -> None:
    with Library.open(args.library, create=False) as library, progress_bars() as bars:
        groups = library.duplicates(bars)
    for group in groups:
        if args.json:
            files = [{"width": i.width, "height": i.height, "bytes": i.size} for i in group]
            print_json({"paths": [item.path for item in group], "files": files})
            continue
        for item in group:
            mark = "*" if item is group[0] else " "
            resolution = f"{item.width} x {item.height}"
            note = "" if item.online else "  (offline)"
            print(f"{mark} {resolution:>13} {item.size / 1000:>9,.0f} kB  {plain(item.path)}{note}")
        print()
    if not groups:
        say("No copies found.")
    elif not args.json:
        spare = [item.size for group in groups for item in group[1:]]
        say(f"Groups: {len(groups):,}. Further copies: {len(spare):,}, {sum(spare) / 1e6:,.1f} MB.")
