"""Add folders to the library and bring them up to date.

Only new and changed files are read. With no FOLDER, all the library's folders are checked.

examples:
  whyalike index ~/Pictures
  whyalike index ~/Pictures --exclude 'Exports' --exclude '*.gif'
  whyalike index --view text
"""

import argparse
import dataclasses
from pathlib import Path

from ..indexing.folders import check_folders
from ..indexing.report import IndexReport
from ..library import Library
from ..runtime.disk import default_library
from ..runtime.errors import WhyalikeError
from ..store import paths
from ..store.database import is_library
from . import options
from .output import print_json, progress_bars, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="*", metavar="FOLDER")
    add(
        "--view",
        action="append",
        default=[],
        type=options.view_source,
        metavar="NAME[=SOURCE]",
        help="add a view for good: crcb, text, or NAME=timm:MODEL, torchvision:MODEL or a RUN",
    )
    add("--only", action="store_true", help="forget every view that no --view names")
    add("--exclude", action="append", default=[], metavar="GLOB", help="leave out from now on")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add("--workers", type=options.positive, metavar="N", help="default: one for each core")
    add("--retry", action="store_true", help="read skipped files again")
    add("--json", action="store_true")


def run(args: argparse.Namespace) -> None:
    if args.only and not args.view:
        raise WhyalikeError("--only needs the views to keep, each named with --view.")
    if not is_library(Path(paths.absolute(args.library or default_library()))):
        check_folders(None, args.folders)  # A mistake should leave no library behind.
    with Library.open(args.library, create=bool(args.folders)) as library, progress_bars() as bars:
        for name, source in args.view:
            library.add_view(name, source, bars)
        if args.only:
            library.forget_view(*(library.views.keys() - dict(args.view)))
        report = library.index(
            *args.folders,
            exclude=args.exclude,
            device=args.device,
            workers=args.workers,
            retry=args.retry,
            progress=bars,
        )
    if args.json:
        skipped = [skipped._asdict() for skipped in report.skipped]
        print_json({**dataclasses.asdict(report), "skipped": skipped})
    else:
        print_report(report)


def print_report(report: IndexReport) -> None:
    for path, reason in report.skipped:
        say(f"Skipped {path}: {reason}")
    for path in report.offline:
        say(f"{path} is offline. Its pictures stay in the library.")
    print(report)
