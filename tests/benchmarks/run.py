"""Print each figure beside its peer or limit: run.py DATA [PART...]

DATA holds the picture sets that docs/quality.md lists. All parts take about half an hour, and need
a machine that does nothing else.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import capsule_steps
import duplicates
import evaluation
import formats
import indexing
import report
import searching
import stills_from_clips
import window
from processes import whyalike

MILLION = 1_000_000


def twelve_megapixels(data):
    from PIL import Image

    def distance(path):
        width, height = Image.open(path).size
        return abs(width * height - 12e6)

    return min((data / "camera").iterdir(), key=distance)


PARTS = {
    "indexing": indexing.run,
    "formats": lambda data: formats.run(twelve_megapixels(data)),
    "video": lambda data: formats.run_video(twelve_megapixels(data)),
    "rescan": lambda _: indexing.run_rescan(),
    "search": lambda data: searching.run(twelve_megapixels(data), MILLION),
    "command": lambda data: searching.run_command(twelve_megapixels(data)),
    "window": lambda data: window.run(searching.library_of(MILLION), twelve_megapixels(data)),
    "duplicates": duplicates.run,
    "stills": stills_from_clips.run,
    "evaluation": evaluation.run,
    "capsules": lambda _: capsule_steps.run(),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    whyalike("models", report.WORK / "models")  # First use prepares the networks, untimed.
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    for part in args.parts or PARTS:
        PARTS[part](args.data.resolve())
