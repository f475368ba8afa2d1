"""Results go to stdout; progress and messages go to stderr."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..runtime.progress import OnProgress, Progress
from ..runtime.text import plain


def say(text: str) -> None:
    print(plain(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[plain(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


@contextmanager
def progress_bars() -> Iterator[OnProgress]:
    """Shows one bar for each task in turn. Tasks that end within a moment show none."""
    bar: Any = None
    task = None

    def show(progress: Progress) -> None:
        nonlocal bar, task
        if progress.warning:
            if bar is not None:
                bar.clear()
            say(progress.warning)
        if progress.task != task:
            from tqdm import tqdm

            if bar is not None:
                bar.close()
            task = progress.task
            bar = tqdm(
                desc=plain(task),
                initial=progress.done,
                unit=progress.unit if progress.unit == "B" else f" {progress.unit}",
                unit_scale=progress.unit == "B",
                delay=0.3,
                miniters=0,
                mininterval=0.2 if sys.stderr.isatty() else 5,
                smoothing=0.1,
            )
        bar.total = progress.total
        bar.update(progress.done - bar.n)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()
