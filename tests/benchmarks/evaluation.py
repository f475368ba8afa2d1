"""The time that evaluating and tuning take."""

import numpy as np
import report
from big_library import made_up_codes
from processes import whyalike

from whyalike.engine.evaluation.indexed import IndexedSet
from whyalike.engine.evaluation.labels import Label, Labelled
from whyalike.engine.evaluation.protocols import Protocol
from whyalike.engine.evaluation.scoring import score
from whyalike.engine.evaluation.trial import FileCodes
from whyalike.engine.lanes import DEFAULT_WEIGHTS
from whyalike.engine.runtime.progress import ignore_progress
from whyalike.engine.search.distances import hamming

QUERIES = 200


def seconds_a_query(count):
    random = np.random.default_rng(0)
    labelled = Labelled.of("", {str(file): Label(str(file // 50)) for file in range(count)}, 0)
    codes = {view: made_up_codes(random, count, 256) for view in DEFAULT_WEIGHTS}
    indexed = IndexedSet(labelled, FileCodes(codes, np.arange(count + 1)), DEFAULT_WEIGHTS, {})
    protocol = Protocol(np.arange(QUERIES), np.arange(count))
    lanes = [DEFAULT_WEIGHTS, *({view: 1} for view in codes)]
    return report.seconds(lambda: score(indexed, protocol, lanes, ignore_progress), 3) / QUERIES


def run(data):
    hamming.compile()
    small, large = seconds_a_query(5_000), seconds_a_query(50_000)
    report.within("`evaluate`, one query among 50,000", large, "among 5,000", small, 11)
    tune = ["tune", data / "flowers17", "--labels", "flowers17"]
    whyalike(*tune)  # Indexes.
    seconds = report.seconds(lambda: whyalike(*tune), 3)
    report.at_most("`tune` on Flowers-17 once indexed, whole process", seconds, 5, "s")
