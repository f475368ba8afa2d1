"""Print each figure beside its peer or limit: run.py DATA [PART...]

DATA holds the picture sets that docs/quality.md lists. All parts take about half an hour, and need
a machine that does nothing else.
"""

import argparse
import importlib
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import report
from processes import whyalike

MILLION = 1_000_000


def twelve_megapixels(data):
    from PIL import Image

    def distance(path):
        width, height = Image.open(path).size
        return abs(width * height - 12e6)

    return min((data / "camera").iterdir(), key=distance)


# Each part's module, which loads only when the part runs, and what to call there.
PARTS = {
    "indexing": ("indexing", lambda module, data: module.run(data)),
    "formats": ("formats", lambda module, data: module.run(twelve_megapixels(data))),
    "video": ("formats", lambda module, data: module.run_video(twelve_megapixels(data))),
    "rescan": ("indexing", lambda module, _: module.run_rescan()),
    "search": ("searching", lambda module, data: module.run(twelve_megapixels(data), MILLION)),
    "command": ("searching", lambda module, data: module.run_command(twelve_megapixels(data))),
    "window": ("window", lambda module, data: module.run(twelve_megapixels(data), MILLION)),
    "duplicates": ("duplicates", lambda module, data: module.run(data)),
    "deep": ("deep_pass", lambda module, data: module.run(data)),
    "deep-speed": ("deep_pass", lambda module, data: module.run_speed(data)),
    "confirming": ("confirming", lambda module, data: module.run(data)),
    "why": ("why", lambda module, data: module.run(data)),
    "inside": ("inside", lambda module, data: module.run(data)),
    "stills": ("stills_from_clips", lambda module, data: module.run(data)),
    "evaluation": ("evaluation", lambda module, data: module.run(data)),
    "capsules": ("capsule_steps", lambda module, _: module.run()),
    "gpu": ("gpu", lambda module, data: module.run(data)),
}


def run_part(name, data):
    module, call = PARTS[name]
    call(importlib.import_module(module), data)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The peer runs from bytecode too.
    whyalike("models", report.WORK / "models")  # First use prepares the networks, untimed.
    print("| Work | Measured | Target | |\n|---|---|---|---|", flush=True)
    for part in args.parts or PARTS:
        # A process for each, so that none is weighed with what another has loaded.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(run_part, part, args.data.resolve()).result()
