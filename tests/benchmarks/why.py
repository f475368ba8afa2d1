"""Whether each lane's evidence is faithful on real pairs, and how long an explanation takes."""

import statistics
import time

import numpy as np
import report

from support.hiding import is_faithful
from whyalike.engine import LEGENDS, Filter, Library

SETS = ("holidays", "monuments", "flowers17", "caltech101", "fashion")
QUERIES = 100


def run(data):
    random = np.random.default_rng(0)
    photos = [path for name in SETS for path in sorted((data / name).rglob("*.jpg"))[::6]]
    with Library.open(report.WORK / "why.whyalike") as library:
        library.index(*(data / name for name in SETS), only=photos)
        verdicts, seconds = {lane: [] for lane in LEGENDS}, []
        for query in random.choice(photos, QUERIES, replace=False):
            ranking = library.search(query, Filter(not_files=[query]))
            for place, lane in enumerate(LEGENDS):
                hit = ranking.lane(lane, 5)[random.integers(5)]
                start = time.perf_counter()
                why = library.explain(query, hit.path)
                seconds += [time.perf_counter() - start] * (place == 0)  # Both pictures are new.
                verdicts[lane].append(is_faithful(why, lane, random))
    for lane, each in verdicts.items():
        judged = [verdict for verdict in each if verdict is not None]
        work = f"`{lane}`: faithful evidence, of {len(judged)} pairs"
        report.at_least(work, 100 * np.mean(judged), 90, "%")
    report.at_most("An explanation", 1000 * statistics.median(seconds), 500, "ms")
