"""How often geometry is right on Holidays, how much it finds, and how long it takes."""

import itertools
import shutil
import statistics
import time
from pathlib import Path

import report

from whyalike.engine import Filter, Library

WORK = report.WORK / "confirming"


def scene_of(path):
    return Path(path).name[:4]


def measure(state, photos):
    queries, right, seconds = [path for path in photos if path.stem.endswith("00")], [], []
    # Only the first search of each batch is timed, since later ones meet points that are known.
    for batch in itertools.batched(queries, 25, strict=False):
        with Library.open(WORK / "library") as library:
            library.warm_up()
            for query in batch:
                ranking = library.search(query, Filter(not_files=[query]))
                start = time.perf_counter()
                hits = ranking.fused(confirm=True)
                seconds += [time.perf_counter() - start] * (query == batch[0])
                right += [scene_of(hit.path) == scene_of(query) for hit in hits if hit.confirmed]
    precision, recall = sum(right) / len(right), sum(right) / (len(photos) - len(queries))
    report.at_least(f"Confirmed hits that are the same scene, {state}", 100 * precision, 97, "%")
    report.at_least("… and the share of such pairs found", 100 * recall, 65, "%")
    report.at_most("… the time to confirm", 1000 * statistics.median(seconds), 1000, "ms")


def run(data):
    shutil.rmtree(WORK, ignore_errors=True)
    drive = shutil.copytree(data / "holidays", WORK / "drive")
    photos = sorted(drive.glob("*.jpg"))
    with Library.open(WORK / "library") as library:
        library.index(drive)
    measure("online", photos)
    shutil.rmtree(drive)
    measure("offline", photos)
