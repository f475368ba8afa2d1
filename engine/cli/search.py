"""Find the pictures nearest to each FILE, in every view and fused.

Each FILE is a search of its own. The other options apply to each, or make a search alone.

examples:
  whyalike search door.jpg --top 5
  whyalike search dress.jpg --weights rgb=0.6,colour=-0.4 --sheet found.png
  whyalike search logo.png --inside
  whyalike search --for edges=stripes.jpg --palette '#b02020,#ffffff'
"""

import argparse
import os
from typing import Any

from ..export.files import check_csv_path, check_sheet_path, contact_sheet, write_csv
from ..lanes import DEEP_LANE, FUSED, Weights
from ..library import Library
from ..runtime.errors import UnreadableFile, WhyalikeError
from ..runtime.text import plain
from ..search.confirming import MOST_CANDIDATES
from ..search.inside import describe_inside
from ..search.query import Example, Filter, Query
from ..search.ranking import Hit, Ranking
from . import options
from .output import print_json, progress_bars, say

Lanes = dict[str, list[Hit]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("files", nargs="*", metavar="FILE", help="a picture or a video")
    add("--top", type=options.positive, default=10, metavar="K", help="hits a lane; default: 10")
    add("--weights", type=options.weights, metavar="VIEW=W,...", help="below zero means unlike")
    add("--json", action="store_true", help="one line for each search")
    add("--sheet", metavar="OUT.png", help="save the lanes as a contact sheet")
    add("--csv", metavar="OUT.csv", help="save the fused lane for a spreadsheet")
    add("--like", **repeated, metavar="FILE", help="more like this one too")
    add("--unlike", **repeated, metavar="FILE", help="less like this one")
    add("--region", type=options.region, metavar="X,Y,W,H", help="pixels of the upright FILE")
    add("--inside", action="store_true", help="look for FILE, or its --region, within pictures")
    add("--at", type=float, metavar="SECONDS", help="ask with one frame of a video FILE")
    add("--palette", metavar="COLOUR,...", help="up to five, such as '#b02020,white'")
    add("--text", metavar="WORDS", help="needs the deep pass")
    add("--for", **repeated, dest="for_view", type=options.pair, metavar="VIEW=FILE")
    add("--in", dest="folder", metavar="FOLDER", help="only hits in or below this folder")
    add("--not-in", dest="not_folder", metavar="FOLDER", help="no hits directly in this folder")
    add("--after", type=options.date, metavar="DATE", help="taken on or after this day")
    add("--before", type=options.date, metavar="DATE", help="taken before this day")
    add("--kind", choices=["pictures", "videos"])
    add("--stack", action="store_true", help="one hit for a burst, a RAW+JPEG pair or copies")
    add("--varied", action="store_true", help="thin out near-repeats")
    add("--no-confirm", action="store_true", help="do not lead with the same place or object")


def run(args: argparse.Namespace) -> None:
    if not args.files and (args.region or args.at is not None):
        raise WhyalikeError("--region and --at need a FILE.")
    if len(args.files) > 1 and (args.sheet or args.csv):
        raise WhyalikeError("--sheet and --csv hold one search: give one FILE.")
    if args.sheet is not None:
        check_sheet_path(args.sheet)
    if args.csv is not None:
        check_csv_path(args.csv)
    failures: dict[str, UnreadableFile] = {}  # A bad --like would fail alike for every FILE.
    with Library.open(args.library, create=False) as library:
        for file in args.files or [None]:
            try:
                _search(library, file, args)
            except UnreadableFile as error:
                failures[str(error)] = error
    if failures:
        *earlier, last = failures.values()
        for failure in earlier:
            say(f"whyalike: {failure}")
        raise last


def _search(library: Library, file: str | None, args: argparse.Namespace) -> None:
    example = Example(file, args.region, args.at) if file is not None else None
    query = Query(
        like=[example, *args.like] if example else args.like,
        unlike=args.unlike,
        for_view=dict(args.for_view),
        palette=args.palette.split(",") if args.palette is not None else (),
        text=args.text,
        inside=args.inside,
    )
    within = Filter(args.folder, args.after, args.before, args.kind, args.not_folder)
    with progress_bars() as bars:
        ranking = library.search(query, within, bars)
    ranking = unconfirmed = ranking.varied() if args.varied else ranking
    if not args.no_confirm:
        most = MOST_CANDIDATES if args.stack or args.varied else args.top
        ranking = ranking.confirmed(args.weights, most)
    if args.stack:
        stacks = {FUSED: library.stacked_lane(ranking, args.weights, args.top)}
        stacks |= {v: library.stacked_lane(unconfirmed, {v: 1}, args.top) for v in ranking.views}
        lanes = {name: [stack[0] for stack in lane] for name, lane in stacks.items()}
    else:
        lanes = read_lanes(ranking, args.weights, args.top)
    seen = ranking.seen(DEEP_LANE) if args.text and DEEP_LANE in ranking.named else None
    if seen and (seen.done < seen.total or not args.json):
        say(f"Words have seen {seen.done:,} of {seen.total:,} files.")
    if (inside := ranking.seen_inside) and inside.done < inside.total:
        say(f"{describe_inside(inside)} `whyalike index --deep` runs it.")
    seen = seen or inside
    if args.sheet:
        save_sheet(library, lanes, args.sheet, example)
    if args.csv:
        write_csv(lanes[FUSED], args.csv)
    if args.json:
        described = {name: [_describe(hit) for hit in hits] for name, hits in lanes.items()}
        weights = ranking.weights(args.weights)
        fused = described.pop(FUSED)
        answer = {"query": file, "weights": weights, "fused": fused, "views": described}
        close = {name: ranking.is_close(name, args.weights) for name in lanes}
        print_json(answer | {"close": close} | ({"seen": seen._asdict()} if seen else {}))
    else:
        print_lanes(library, file, ranking, args.weights, lanes)


def read_lanes(ranking: Ranking, weights: Weights | None, top: int) -> Lanes:
    views = {view: ranking.lane(view, top) for view in ranking.views}
    return {FUSED: ranking.fused(weights, top), **views}


def _describe(hit: Hit) -> dict[str, object]:
    optional = {
        "seconds": hit.seconds,
        "votes": hit.votes,
        "online": None if hit.online else False,
        "estimated": hit.estimated or None,
        "box": hit.box,
        "confirmed": hit.confirmed or None,
    }
    return {
        "path": hit.path,
        "distance": hit.distance,
        "distances": hit.distances,
        "closeness": hit.closeness,
        **{key: value for key, value in optional.items() if value is not None},
    }


def print_lanes(
    library: Library, file: str | None, ranking: Ranking, weights: Weights | None, lanes: Lanes
) -> None:
    if file:
        print(f"Like {plain(file)}")
    mix = ", ".join(f"{view} {w:.0%}" for view, w in ranking.weights(weights).items() if w)
    for name, title in _titles(library, lanes).items():
        remarks = [mix] * (name == FUSED)
        remarks += ["nothing is really close"] * (not ranking.is_close(name, weights))
        print(f"\n{title}: {'; '.join(remarks)}" if remarks else f"\n{title}")
        for hit in lanes[name]:
            notes = "" if hit.seconds is None else f"  at {hit.seconds:.1f} s"
            notes += f"  votes: {hit.votes}" if hit.votes else ""
            notes += f"  at {','.join(map(str, hit.box))}" if hit.box else ""
            notes += "  (same place or object)" if hit.confirmed else ""
            notes += "" if hit.online else "  (offline)"
            print(f"  {hit.distance:.3f}  {plain(hit.path)}{notes}")


def _titles(library: Library, lanes: Lanes) -> dict[str, str]:
    views = library.views
    return {name: views[name].label if name in views else "Fused" for name in lanes}


def save_sheet(library: Library, lanes: Lanes, out: str, example: Example | None) -> None:
    titled = {title: lanes[name] for name, title in _titles(library, lanes).items()}
    contact_sheet(library, titled, out, library.preview(example).pixels if example else None)
    say(f"Saved {os.path.abspath(out)}")
