"""Say what the library holds, and which device indexes it.

examples:
  whyalike info
  whyalike info --json
"""

import argparse

from ..library import Library
from ..networks.devices import best_device
from ..runtime.text import plain
from .output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> None:
    with Library.open(args.library, create=False) as library:
        info, weights = library.info(), library.weights
    device = best_device()
    if args.json:
        print_json(
            {
                "pictures": info.pictures,
                "videos": info.videos,
                "views": [{"name": view.name, "bits": view.bits} for view in info.views],
                "weights": weights,
                "deep": info.deep._asdict() if info.deep else None,
                "device": device._asdict(),
                "vanished": info.vanished,
                "folders": [folder._asdict() for folder in info.folders],
                "skipped": [skipped._asdict() for skipped in info.skipped],
            }
        )
        return
    lines = [f"{library.path}: {info.pictures:,} pictures, {info.videos:,} videos", "", "Views"]
    for view in info.views:
        size = f"{view.bits:,} bits" if view.bits else f"{view.current.record.width:,} floats"
        lines.append(f"  {view.name}: {view.label}, {size}, weight {weights[view.name]:.0%}")
    deep = f"{info.deep.done:,} of {info.deep.total:,} files" if info.deep else "off"
    lines += ["", f"Deep pass: {deep}", f"Indexing runs on {device.description}.", "", "Folders"]
    lines += [f"  {path}{'' if online else ' (offline)'}" for path, online in info.folders]
    lines += [f"  Vanished from {path}: {count:,} files" for path, count in info.vanished.items()]
    if info.skipped:
        lines += ["", "Skipped", *(f"  {path}: {reason}" for path, reason in info.skipped)]
    print(*map(plain, lines), sep="\n")
