"""The quick pass: from the walk until every new file is searchable. It holds the writer's lock."""

import os
import time
from collections.abc import Sequence

from ..runtime.disk import StrPath
from ..runtime.progress import Progress
from ..store import paths, upkeep
from ..store.changes import Changes
from ..store.records import NO_STAMP
from ..store.writer import Writer
from . import run as settings
from .dating import date_from_outside, reread_dates
from .folders import add_folders
from .lane_set import LaneSet
from .reading import Reading, ReadTask, read_files
from .reconcile import reconcile
from .run import Run
from .survey import Survey

_TASKS_AHEAD = 64  # For each worker: enough to keep it busy while a commit goes to disk.


def quick_pass(
    run: Run,
    writer: Writer,
    lanes: LaneSet,
    folders: Sequence[StrPath],
    exclude: Sequence[str],
    retry: bool,
) -> tuple[bytes, ...]:
    """Returns the directories that it walked."""
    targets = add_folders(writer, folders, exclude)
    starts = tuple(target.start for target in targets)
    lanes.upgrade(writer, run.progress)
    upkeep.heal(writer, retry, run.progress)
    changes = Changes(writer)
    survey = Survey(changes, run, retry)
    for target in targets:
        survey.look_at(target)
    reconcile(run, writer, changes, survey, starts)

    count, fresh = changes.to_read(run.wanted_paths)
    if count:
        encodings = tuple(lanes.quick())
        tasks = (ReadTask(path, stamp, encodings, known) for path, stamp, known in fresh)
        names = ", ".join(os.path.basename(paths.shown(start)) for start in starts[:3])
        title = f"Indexing {names}{'…' * (len(starts) > 3)}"
        with run.start_pool(encodings, count) as pool:
            readings: list[Reading] = []
            done, committed_at = 0, time.monotonic()
            try:
                for reading in read_files(pool, tasks, run.gpu, _TASKS_AHEAD):
                    readings += [reading] if reading else []
                    done += reading is not None
                    if time.monotonic() - committed_at > settings.COMMIT_EVERY_S:
                        _commit(run, writer, readings)
                        committed_at = time.monotonic()
                    run.progress(Progress(title, done, count))
            finally:
                _commit(run, writer, readings)
    reread_dates(run, writer)
    date_from_outside(writer, survey.to_date, run.progress)
    upkeep.purge_removed(writer)
    return starts


def _commit(run: Run, writer: Writer, readings: list[Reading]) -> None:
    """Empties `readings`."""
    records, troubled = [], {}
    while readings:
        reading = readings.pop(0)
        record, known = reading.record, reading.task.file
        run.note_faults(reading)
        may_pass = record.stamp == NO_STAMP
        if record.codes:
            run.report.added += known is None
            run.report.updated += known is not None
            records.append(record)
        elif not record.problem or (may_pass and not os.path.lexists(record.path)):
            continue  # The fault is ours, or the drive was unplugged. The next run tries again.
        elif may_pass and known is not None:
            troubled[known] = record.problem
        else:
            records.append(record)
    if troubled:
        with writer.transaction():
            for file, problem in troubled.items():
                writer.note_problem(file, problem)
    if records:
        writer.commit(records)
        upkeep.merge_small_shards(writer)
