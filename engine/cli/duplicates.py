"""List groups of copies, and say which files are spare.

The original comes first in each group, marked with a star. Each other file is identical to one
above it, a lesser copy (only smaller or more compressed), or an edit. A file is marked as spare
where it can go with nothing lost. An edit never is. This command moves and deletes nothing.

examples:
  whyalike duplicates
  whyalike duplicates --json
"""

import argparse

from ..analysis.copies.relation import Copy
from ..library import Library
from ..runtime.text import plain
from .output import print_json, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="one line for each group")


def run(args: argparse.Namespace) -> None:
    with Library.open(args.library, create=False) as library, progress_bars() as bars:
        groups = library.duplicates(bars)
    for group in groups:
        if args.json:
            print_json(
                {
                    "paths": [copy.path for copy in group],
                    "spare": [copy.path for copy in group if copy.spare],
                    "files": [_describe(copy) for copy in group],
                }
            )
        else:
            print(*map(_line, group), "", sep="\n")
    for limit in groups.limits:
        say(limit)
    if not groups:
        say("No copies found.")
    elif not args.json:
        sizes = [copy.size for copy in groups.spares]
        say(f"Groups: {len(groups):,}. Spare files: {len(sizes):,}, {sum(sizes) / 1e6:,.1f} MB.")


def _describe(copy: Copy) -> dict[str, object]:
    return {
        "width": copy.width,
        "height": copy.height,
        "bytes": copy.size,
        "kind": copy.kind,
        "change": copy.change,
        "kept": copy.kept and copy.kept.path,
        "why_kept": copy.why_kept,
    }


def _line(copy: Copy) -> str:
    mark = "*" if copy.kind == "best" else "spare" if copy.spare else ""
    resolution = f"{copy.width} x {copy.height}"
    notes = [
        copy.verdict,
        copy.why_kept and f"kept, since {copy.why_kept}",
        "offline" * (not copy.online),
    ]
    facts = f"{mark:>5} {resolution:>13} {copy.size / 1000:>9,.0f} kB"
    return plain(f"{facts}  {copy.path}  ({'; '.join(filter(None, notes))})")
