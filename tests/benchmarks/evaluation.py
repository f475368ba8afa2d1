"""Time evaluating and tuning: evaluation.py [FLOWERS17_FOLDER]"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import report
from big_library import made_up_codes

from whyalike.engine.evaluation.indexed import IndexedSet
from whyalike.engine.evaluation.labels import Label, Labelled
from whyalike.engine.evaluation.protocols import Protocol
from whyalike.engine.evaluation.scoring import score
from whyalike.engine.evaluation.trial import FileCodes
from whyalike.engine.progress import ignore_progress
from whyalike.engine.search.distances import hamming
from whyalike.engine.views import DEFAULT_WEIGHTS

QUERIES = 200


def seconds_a_query(count):
    random = np.random.default_rng(0)
    labelled = Labelled.of("", {str(file): Label(str(file // 50)) for file in range(count)}, 0)
    codes = {view: made_up_codes(random, count, 256) for view in DEFAULT_WEIGHTS}
    indexed = IndexedSet(labelled, FileCodes(codes, np.arange(count + 1)), DEFAULT_WEIGHTS, {})
    protocol = Protocol(np.arange(QUERIES), np.arange(count))
    lanes = [DEFAULT_WEIGHTS, *({view: 1} for view in codes)]
    return report.seconds(lambda: score(indexed, protocol, lanes, ignore_progress), 3) / QUERIES


def main(flowers=None):
    hamming.compile()
    small, large = seconds_a_query(5_000), seconds_a_query(50_000)
    report.within("evaluate, one query among 50,000", large, "among 5,000", small, 11)
    if flowers:
        command = [Path(sys.executable).with_name("whyalike"), "tune", flowers]

        def tune():
            subprocess.run([*command, "--labels", "flowers17"], check=True, capture_output=True)

        tune()  # Indexes.
        report.at_most("tune Flowers-17, whole process", report.seconds(tune, 3), 5, "s")


if __name__ == "__main__":
    main(*sys.argv[1:])
