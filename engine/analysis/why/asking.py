"""Having a worker explain two pictures."""

from ...encodings.encoding import built_in_encoding
from ...encodings.model_files import make_ready
from ...lanes import DEFAULT_LANES
from ...runtime.disk import StrPath
from ...runtime.progress import OnProgress, ignore_progress
from ...runtime.workers import WorkerProcess, ready_worker
from ...search.query import Example, as_example
from ...search.ranking import Hit
from ...search.reader import absolute, blaming
from .explanation import Explanation


def explain(
    first: Example | StrPath | bytes,
    second: Example | StrPath | bytes,
    progress: OnProgress = ignore_progress,
) -> Explanation:
    """Why two pictures are alike. It needs no library."""
    worker = ready_worker()
    try:
        return explain_in(worker, as_example(first), as_example(second), None, progress)
    finally:
        worker.close()


def explain_in(
    worker: WorkerProcess,
    first: Example,
    second: Example,
    hit: Hit | None,
    progress: OnProgress,
) -> Explanation:
    make_ready(map(built_in_encoding, DEFAULT_LANES), progress)
    examples = absolute(first), absolute(second)
    for example in examples:  # One by one, so that a failure names the right file.
        with blaming(example):
            worker.call(_start, example)
    with blaming(second):
        return worker.call(_explain, *examples, hit)


# What follows runs in the worker, which alone imports OpenCV.


def _start(example: Example) -> None:
    from .look import pixels_of

    pixels_of(example)


def _explain(first: Example, second: Example, hit: Hit | None) -> Explanation:
    from .evidence import explain_pair

    return explain_pair(first, second, hit)
