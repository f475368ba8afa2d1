"""Add folders to the library and bring them up to date.

Only new and changed files are read. With no FOLDER, all the library's folders are checked.

examples:
  whyalike index ~/Pictures
  whyalike index ~/Pictures --exclude 'Exports' --exclude '*.gif'
  whyalike index --deep
"""

import argparse
from pathlib import Path

from ..indexing.folders import check_folders
from ..indexing.run import IndexReport
from ..library import Library
from ..networks.devices import DEVICES
from ..runtime.disk import default_library
from ..runtime.errors import WhyalikeError
from ..runtime.log import log_file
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
    add(
        "--deep",
        action=argparse.BooleanOptionalAction,
        help="switch the deep pass on or off for good: better content results, and words",
    )
    add("--only", action="store_true", help="forget every view that no --view names")
    add("--exclude", action="append", default=[], metavar="GLOB", help="leave out from now on")
    add("--device", choices=DEVICES, default="auto")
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
            deep=args.deep,
            progress=bars,
        )
    if args.json:
        skipped, failed = ([s._asdict() for s in each] for each in (report.skipped, report.failed))
        print_json({**vars(report), "skipped": skipped, "failed": failed})
        _mention_failures(report)
    else:
        print_report(report)


def print_report(report: IndexReport) -> None:
    for path, reason in report.skipped:
        say(f"Skipped {path}: {reason}")
    for path in report.offline:
        if path in report.vanished:
            say(
                f"{path} has lost {report.vanished[path]:,} files at once, or is another drive. "
                "They count as offline. If they are gone, run `whyalike forget --vanished`."
            )
        else:
            say(f"{path} is offline. Its pictures stay in the library.")
    if report.passed_over:
        say(report.describe_passed_over())
    _mention_failures(report)
    print(report)


def _mention_failures(report: IndexReport) -> None:
    for path, reason in report.failed:
        say(f"Failed on {path}: {reason}")
    if report.failed:
        say(f"They are not to blame, and are tried again next time. See {log_file('command')}.")
