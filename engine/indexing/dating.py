"""Capture dates that take no decoding: from headers, from sidecars and from names."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..media import dates
from ..media.walk import is_in_cloud, is_present
from ..runtime.errors import Cancelled, WhyalikeError
from ..runtime.pool import Pool
from ..runtime.progress import OnProgress, Progress
from ..runtime.workers import WorkerProcess
from ..store import paths
from ..store.coverage import DATE, Gap
from ..store.writer import Writer
from .run import Run

_BATCH = 256


class SidecarNames(NamedTuple):
    """Those of one directory that may hold dates."""

    names: list[bytes]
    digest: str  # Changes whenever one of them does.


def date_from_outside(
    writer: Writer, directories: Mapping[bytes, SidecarNames], progress: OnProgress
) -> None:
    """Give files that hold no date themselves that of a sidecar, or else that in their name."""
    waiting = list(directories)
    for start in range(0, len(waiting), _BATCH):
        changes: dict[int, tuple[float | None, str | None]] = {}
        digests = {}
        for done, directory in enumerate(waiting[start : start + _BATCH], start):
            progress(Progress("Reading dates", done, len(waiting), "folders"))
            found = dict(_new_dates(writer, directory, directories[directory].names))
            if is_present(directory):  # If its drive has gone, the sidecars only seemed empty.
                changes |= found
                digests[directory] = directories[directory].digest
        if changes:
            with writer.transaction():
                for file, (taken, source) in changes.items():
                    writer.set_date(file, taken, source)
        with writer.unseen_transaction():
            writer.set_sidecars(digests)


def _new_dates(
    writer: Writer, directory: bytes, sidecar_names: Sequence[bytes]
) -> Iterator[tuple[int, tuple[float | None, str | None]]]:
    """Each file whose date changes, with the date and its source."""
    sidecars = dates.Sidecars(sidecar_names)
    for file, name, *before in writer.catalogue.files_without_own_date(directory):
        taken, source = dates.date_in_sidecars(directory, sidecars.of(name)), "sidecar"
        if taken is None:
            taken, source = dates.date_in_name(os.fsdecode(name)), "name"
        now = taken, None if taken is None else source
        if now != tuple(before):
            yield file, now


def reread_dates(run: Run, writer: Writer) -> None:
    """An earlier release missed some dates in files, and misread those of videos."""
    catalogue = writer.catalogue
    if not (count := catalogue.count_gaps([DATE])):
        return
    offline = catalogue.offline_directories()

    def batches() -> Iterator[list[Gap]]:
        last = 0
        while batch := catalogue.gaps([DATE], last, _BATCH):
            last = batch[-1].file
            yield [gap for gap in batch if paths.is_online(paths.split(gap.path)[0], offline)]

    def read(worker: WorkerProcess, batch: Sequence[Gap]) -> dict[int, float | None]:
        found: dict[int, float | None] = {}
        for gap in batch:
            with suppress(OSError):
                if not is_in_cloud(os.stat(gap.path)):
                    found[gap.file] = _date_in_file(worker, os.fsdecode(gap.path))
        return found

    def tell(done: int) -> None:
        run.progress(Progress("Reading dates", min(done * _BATCH, count), count))

    with Pool(run.workers, run.background) as pool:
        for _, found in pool.map(read, batches(), tell):
            if found:
                with writer.transaction():
                    writer.set_dates_from_files(found)


def _date_in_file(worker: WorkerProcess, path: str) -> float | None:
    try:
        return worker.call(dates.date_in_file, path)
    except Cancelled:
        raise
    except WhyalikeError:  # It keeps the date that it has.
        return None
