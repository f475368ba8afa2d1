"""Say why two pictures are alike, and how they differ. It needs no library.

examples:
  whyalike why door.jpg gate.jpg
  whyalike why door.jpg gate.jpg --sheet why.png
"""

import argparse
import os

from ..analysis.why.asking import explain
from ..analysis.why.explanation import Explanation
from ..encodings.built_in import newest
from ..export.files import check_sheet_path, why_sheet
from .output import print_json, print_table, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a picture, or a video's first frame")
    parser.add_argument("second", metavar="B")
    parser.add_argument("--json", action="store_true", help="print JSON instead")
    parser.add_argument("--sheet", metavar="OUT.png", help="draw each lane's evidence")


def run(args: argparse.Namespace) -> None:
    if args.sheet is not None:
        check_sheet_path(args.sheet, inputs=[args.first, args.second])
    with progress_bars() as progress:
        why = explain(args.first, args.second, progress)
    if args.sheet:
        why_sheet(why, args.sheet)
        say(f"Saved {os.path.abspath(args.sheet)}")
    if args.json:
        print_json(_describe(why))
        return
    print(f"{why.sentence}\n")
    lanes = [
        (newest(name).label, one.verdict, f"{one.distance:.3f}") for name, one in why.views.items()
    ]
    print_table(("lane", "verdict", "distance"), lanes)


def _describe(why: Explanation) -> dict[str, object]:
    return {
        "sentence": why.sentence,
        "confirmed": why.confirmed,
        "views": {
            name: one._asdict() | {"verdict": one.verdict} for name, one in why.views.items()
        },
        "regions": [{"a": a, "b": b} for a, b in why.regions],
        "colours": [
            {"colour": one.hex, "a": one.shares[0], "b": one.shares[1]} for one in why.colours
        ],
    }
