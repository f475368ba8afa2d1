"""Filling in what indexed files lack: first upgrades and repairs, then the deep pass.

This can take days, so it holds the writer's lock only to commit. It asks the catalogue for each
short batch afresh, and so follows whatever other writers do meanwhile.

A file that is offline or in the cloud is upgraded from its thumbnails, so that a drive in a drawer
keeps no lane waiting.
"""

import os
import time
from collections.abc import Iterator, Sequence

from ..encodings.encoding import Encoding
from ..media.file_types import is_whole_jpeg
from ..media.walk import is_in_cloud
from ..runtime.errors import LibraryBusy
from ..runtime.progress import Progress
from ..store import paths, upkeep
from ..store.coverage import THUMBNAIL, Gap
from ..store.lock import filling_lock
from ..store.records import NO_STAMP, Stamp
from ..store.writer import open_writer
from . import run as settings
from .lane_set import LaneSet
from .reading import Reading, ReadTask, read_files
from .run import Run

UPGRADE_TASK, DEEP_TASK = "Updating codes", "Looking deeper"
_BATCH = 64


def fill_in(run: Run, lanes: LaneSet) -> None:
    """Does nothing while another program is filling in, since that one will get to all of it."""
    with filling_lock(run.catalogue.library) as is_ours:
        if is_ours:
            _Stage(run, lanes, deep=False).fill()
            _Stage(run, lanes, deep=True).fill()


class _Stage:
    def __init__(self, run: Run, lanes: LaneSet, deep: bool) -> None:
        self._run, self._lanes, self._is_deep = run, lanes, deep
        self._gaps: dict[int, Gap] = {}  # Of the tasks that are under way.
        self._readings: list[Reading] = []

    def fill(self) -> None:
        run, catalogue = self._run, self._run.catalogue
        count = max(
            catalogue.count_gaps(self._names()), *map(catalogue.count_lacking, self._upgrades()), 0
        )
        if not count or next(self._due(), None) is None:
            return
        # The deep pass counts from the library's start, so that it goes on where it stood.
        deep = self._lanes.deep_coverage() if self._is_deep else None
        done = deep.done if deep else 0
        total = done + count
        title = DEEP_TASK if self._is_deep else UPGRADE_TASK
        with run.start_pool(self._encodings(), count) as pool:
            committed_at = time.monotonic()
            try:
                for reading in read_files(pool, self._tasks(), run.gpu, 256 if run.gpu else 8):
                    self._readings += [reading] if reading else []
                    done += reading is not None
                    now = Progress(title, min(done, total), total)
                    if time.monotonic() - committed_at > settings.COMMIT_EVERY_S:
                        self._commit(now)
                        committed_at = time.monotonic()
                    run.progress(now)
                self._commit(Progress(title, min(done, total), total))
            finally:
                self._try_to_commit()

    def _encodings(self) -> Sequence[Encoding]:
        return self._lanes.deep() if self._is_deep else self._lanes.quick()

    def _names(self) -> list[str]:
        return [encoding.name for encoding in self._encodings()] + [THUMBNAIL] * (not self._is_deep)

    def _upgrades(self) -> list[str]:
        """The quick encodings that replace an older one."""
        replacing = [lane.current for lane in self._lanes.all().values() if len(lane.own) > 1]
        return [one.name for one in replacing if not (self._is_deep or one.definition.is_deep)]

    def _due(self) -> Iterator[tuple[Gap, ReadTask]]:
        """Each file once, so that one that fails is left for the next run."""
        catalogue, wanted, last = self._run.catalogue, self._run.wanted_paths, 0
        offline, encodings = catalogue.offline_directories(), self._encodings()
        upgrades = self._upgrades()
        while batch := catalogue.gaps(self._names(), last, _BATCH):
            last = batch[-1].file
            for gap in (gap for gap in batch if wanted is None or gap.path in wanted):
                lacking = tuple(one for one in encodings if one.name in gap.lacks)
                task = ReadTask(gap.path, gap.stamp, lacking, gap.file, THUMBNAIL in gap.lacks)
                is_online = paths.is_online(paths.split(gap.path)[0], offline)
                if is_online and _is_as_indexed(gap):
                    if lacking or task.wants_thumbnail:
                        yield gap, task
                elif not is_online or _is_in_cloud(gap):
                    lacking = tuple(one for one in lacking if one.name in upgrades)
                    if lacking and (stand_ins := self._thumbnails(gap)):
                        yield (
                            gap,
                            ReadTask(*task[:2], lacking, gap.file, False, stand_ins=stand_ins),
                        )

    def _thumbnails(self, gap: Gap) -> list[tuple[float | None, bytes]]:
        """Of all the file's rows, or else none."""
        catalogue = self._run.catalogue
        thumbnails = [
            each for _, each in sorted(catalogue.thumbnails(catalogue.rows_of(gap.file)).items())
        ]
        thumbnails = list(filter(is_whole_jpeg, thumbnails))
        moments: Sequence[float | None] = gap.seconds or [None]
        return (
            list(zip(moments, thumbnails, strict=True)) if len(thumbnails) == len(moments) else []
        )

    def _tasks(self) -> Iterator[ReadTask]:
        for gap, task in self._due():
            self._gaps[gap.file] = gap
            yield task

    def _commit(self, now: Progress) -> None:
        """It waits for any other writer, so new photos and the user's tasks go first."""
        while not self._try_to_commit():
            self._run.progress(now)

    def _try_to_commit(self) -> bool:
        """False while another writer has the library."""
        if not self._readings:
            return True
        try:
            with open_writer(self._run.catalogue) as writer:
                readings, self._readings = self._readings, []
                records = {}
                with writer.transaction():
                    for reading in readings:
                        assert reading.task.file
                        record, gap = reading.record, self._gaps.pop(reading.task.file)
                        self._run.note_faults(reading)
                        is_current = reading.task.stand_ins or _is_as_indexed(gap)
                        if record.stamp == NO_STAMP or not is_current:
                            continue
                        if record.facts and record.seconds != gap.seconds:
                            writer.mark_for_reread(gap.file)  # It has other frames stored.
                            continue
                        records[gap.file] = record
                        if record.codes or record.thumbnails:
                            self._run.count_as_updated(gap.file)
                    writer.fill(records)
                upkeep.merge_small_shards(writer)
                self._lanes.retire_old_encodings(writer)
        except LibraryBusy:
            return False
        return True


def _is_in_cloud(gap: Gap) -> bool:
    try:
        return is_in_cloud(os.stat(gap.path))
    except OSError:
        return False


def _is_as_indexed(gap: Gap) -> bool:
    """A file that has changed is left to the quick pass. One in the cloud is never fetched."""
    try:
        status = os.stat(gap.path)
    except OSError:
        return False
    return Stamp.of(status)[:3] == gap.stamp[:3] and not is_in_cloud(status)
