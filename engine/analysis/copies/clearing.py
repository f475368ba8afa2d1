"""Moving spare copies to a trash, and back. Nothing here deletes a file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ...runtime.errors import Cancelled, WhyalikeError
from ...runtime.pool import Pool
from ...runtime.progress import OnProgress, Progress
from ...runtime.workers import WorkerProcess
from ...store.records import Skipped
from .choices import Choices
from .evidence import Evidence, File
from .judging import Judge
from .relation import Copy


class Trash(Protocol):
    """The desktop's own. A method that fails changes nothing, and raises an error for the user."""

    def put(self, path: str) -> str:
        """Returns where the file now lies."""

    def restore(self, trashed: str, path: str) -> None: ...


class Trashed(NamedTuple):
    path: str
    place: str  # In the trash.
    size: int


@dataclass
class Clearing:
    moved: list[Trashed] = field(default_factory=list)
    left: list[Skipped] = field(default_factory=list)


def move_to_trash(
    spares: Sequence[Copy], trash: Trash, choices: Choices, pool: Pool, progress: OnProgress
) -> Clearing:
    """Checks each file from scratch just before it goes. A stop still reports what has gone."""
    clearing, going = Clearing(), {copy.path for copy in spares}

    def check(worker: WorkerProcess, copy: Copy) -> tuple[File, File] | str:
        if copy.kept is None or copy.kept.path in going:
            return "it is not spare"
        kept, file = File.look_at(copy.kept), File.look_at(copy)
        if not (kept and kept.status and file and file.status):
            return f"it, or {copy.kept.path}, is gone or out of reach"
        obstacle = Judge(worker, Evidence(), choices).obstacle(kept, file)
        if obstacle is None:
            return kept, file
        return obstacle or f"it is no longer a copy of {copy.kept.path}"

    def tell(done: int) -> None:
        progress(Progress("Moving spare copies to the trash", done, len(spares)))

    try:
        for copy, checked in pool.map(check, spares, tell):
            try:
                if isinstance(checked, str):
                    raise WhyalikeError(checked)
                clearing.moved.append(_move(*checked, trash))
            except (WhyalikeError, OSError) as error:
                clearing.left.append(
                    Skipped(copy.path, getattr(error, "strerror", "") or str(error))
                )
    except Cancelled:
        pass
    return clearing


def _move(kept: File, file: File, trash: Trash) -> Trashed:
    for checked in (kept, file):
        now = File.look_at(checked.item)
        if not (now and now.status and now.version == checked.version):
            raise WhyalikeError(f"{checked.path} has just changed")
    place = trash.put(file.path)
    if not os.path.isfile(kept.path):  # The two were one file, in a way that no check could see.
        trash.restore(place, file.path)
        raise WhyalikeError(f"it is the same file as {kept.path}")
    return Trashed(file.path, place, file.item.size)


def restore(moved: Sequence[Trashed], trash: Trash) -> list[Skipped]:
    """Puts files back, never over another. Returns those that stay in the trash."""
    left = []
    for path, place, _ in moved:
        try:
            trash.restore(place, path)
        except (WhyalikeError, OSError) as error:
            left.append(Skipped(path, getattr(error, "strerror", "") or str(error)))
    return left
