"""Settling a survey's differences that need no decoding: moves, touched files and losses."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ..media.fingerprint import SHORT_BYTES, fingerprint, is_sampled
from ..media.volumes import Volume, volume_of
from ..runtime.errors import UnreadableFile
from ..runtime.progress import Progress
from ..store import paths
from ..store.changes import Changes, Entry, FreshFile, Loss
from ..store.writer import Writer
from .run import Run
from .survey import Survey

_FEWEST_VANISHED = 4  # Deleting two photos of three is no accident, unless the drive has changed.


def reconcile(
    run: Run, writer: Writer, changes: Changes, survey: Survey, starts: tuple[bytes, ...]
) -> None:
    catalogue = writer.catalogue
    has_twins = _find_twins(run, changes)
    folders, before = catalogue.folders(), catalogue.volumes()
    attached = [*catalogue.attached(), *(p for p, (kind, _) in survey.descriptions.items() if kind)]
    offline = catalogue.offline_directories()
    volumes = {
        path: volume
        for path in (*folders, *attached)
        if any(path.startswith(start) or start.startswith(path) for start in starts)
        and not path.startswith(offline)
        and (volume := volume_of(path))
    }
    losses = changes.losses()
    vanished = _vanished(changes, losses, before, volumes, offline)
    # An edited file keeps its old codes until the new ones are there.
    gone = [loss for loss in losses if not (loss.awaits_reading or loss in vanished)]
    run.report.removed = sum(loss.is_indexed for loss in gone)
    if gone or vanished or has_twins or survey.gone_directories or survey.descriptions:
        with writer.transaction():
            writer.set_sidecars(dict.fromkeys(survey.to_date))
            writer.remove([loss.id for loss in gone])
            changes.shelve(vanished)
            changes.move_twins()
            # A folder that was renamed whole has handed over all its files.
            writer.set_folders(
                {
                    p: globs
                    for p, globs in folders.items()
                    if os.path.isdir(p) or changes.holds_files(p)
                }
            )
            changes.describe_directories(survey.gone_directories, survey.descriptions)
    with writer.unseen_transaction():
        writer.set_sidecars(dict.fromkeys(survey.to_date))
        # A walk of one part has not shown what became of the rest, so the old volume stays.
        walked = {
            path: one
            for path, one in volumes.items()
            if path.startswith(starts) and path not in survey.unreadable
        }
        writer.set_volumes({path: one for path, one in walked.items() if one != before.get(path)})
        for directory, files in survey.other_files.items():
            changes.set_other_files(directory, files)


def _vanished(
    changes: Changes,
    losses: Sequence[Loss],
    before: Mapping[bytes, Volume],
    volumes: Mapping[bytes, Volume],
    offline: Sequence[bytes],
) -> set[Loss]:
    """The losses that look like an accident, or like another drive in the same place."""
    by_folder = defaultdict(list)
    for loss in losses:
        # One that is still there has been excluded by the user.
        if loss.is_indexed and (loss.is_replaced or not os.path.lexists(loss.path)):
            by_folder[paths.innermost(volumes, loss.path)].append(loss)
    vanished: set[Loss] = set()
    for folder, lost in by_folder.items():
        if not folder:
            continue
        now, then = volumes[folder], before.get(folder)
        if then and then.id != now.id:
            vanished.update(lost)
            continue
        held = changes.count_present(folder, [*volumes, *offline])
        fewest = min(_FEWEST_VANISHED, max(held, 2))
        if then == now:
            lost = [loss for loss in lost if not _is_edit(loss)]
        elif then:  # Another folder has been put in its place.
            fewest = 1
        else:  # Format 1 kept no volumes, so only the files themselves can tell.
            lost = [loss for loss in lost if not loss.is_in_place]
        if len(lost) > held / 2 and len(lost) >= fewest:
            vanished.update(lost)
    return vanished


def _is_edit(loss: Loss) -> bool:
    """Some shares have no volume id. There, an older file under the name betrays another drive."""
    return loss.awaits_reading and (loss.is_in_place or not loss.is_older)


def _find_twins(run: Run, changes: Changes) -> bool:
    """Pair fresh files with the entries that have their content. True if there are any."""
    changes.gather_candidates()
    # A file renamed from a folder that was not walked, or is gone, still has its inode.
    elsewhere = changes.entries_with_fresh_inodes()
    changes.add_candidates(entry for entry in elsewhere if not os.path.lexists(entry.path))
    total, suspects = changes.suspects()
    found = False
    for done, file in enumerate(suspects):
        progress = Progress("Recognising moved files", done, total)
        run.progress(progress)
        # When a directory is renamed its files' stamps stay whole, and none needs reading.
        twin = changes.candidate_by_stamp(file.stamp)
        with suppress(OSError, UnreadableFile):
            if twin is None:
                content = fingerprint(file.path, lambda now=progress: run.progress(now))  # type: ignore[misc]
                twin = changes.candidate_by_content(file, content)
                if twin and _may_differ_unseen(twin, file):
                    changes.rule_out(twin)  # Or a copy of the finished file would get its codes.
                    twin = None
        if twin:
            changes.pair(file, twin)
            found = True
            if paths.unshelved(twin.path) == file.path:
                run.report.unchanged += 1
            else:
                run.count_as_moved(twin.id)
    return found


def _may_differ_unseen(entry: Entry, file: FreshFile) -> bool:
    """Whether a file was written in place, as a download is, and only samples of it are known."""
    is_written = entry.path == file.path or entry.stamp.modified != file.stamp.modified
    is_in_place = entry.stamp.inode == file.stamp.inode and is_written
    has_samples_only = len(entry.fingerprint) == SHORT_BYTES
    return is_in_place and has_samples_only and is_sampled(file.path, file.stamp.size)
