"""Reading many files at once. Each is decoded once, for all its encodings and its thumbnail."""

import os
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..encodings.encoding import Encoding, runner
from ..media.file_types import Facts, is_video
from ..media.fingerprint import fingerprint
from ..runtime.arrays import Pixels
from ..runtime.errors import Cancelled, OurFault, UnreadableFile, WhyalikeError
from ..runtime.pool import Pool
from ..runtime.workers import WorkerDied, WorkerProcess, send
from ..store.records import NO_STAMP, Record, Stamp
from .gpu import BATCH, Gpu

_LONGEST_WAIT_S = 0.5  # For a batch to fill.
_BATCHES_AHEAD = 2


class ReadTask(NamedTuple):
    path: bytes
    stamp: Stamp
    encodings: tuple[Encoding, ...]
    file: int | None  # The indexed file at this path.
    wants_thumbnail: bool = True
    on_gpu: frozenset[Encoding] = frozenset()  # The worker only prepares their inputs.
    stand_ins: Sequence[tuple[float | None, bytes]] = ()  # Thumbnails, for a file that is away.


@dataclass
class Reading:
    """What came of a task. A problem that may pass without the file changing has `NO_STAMP`."""

    task: ReadTask
    record: Record
    faults: list[WhyalikeError] = field(default_factory=list)  # Ours, and not the file's.
    failed: set[str] = field(default_factory=set)  # Encodings that lack a code for some row.
    is_lost: bool = False  # The GPU failed while it had some of the rows.

    def add(self, row: Row) -> None:
        self.faults += [fault for name, fault in row.faults.items() if name not in self.failed]
        self.failed.update(row.faults)
        if row.thumbnail:
            self.record.thumbnails.append(row.thumbnail)
        if row.seconds is not None:
            self.record.seconds.append(row.seconds)
        for name, code in row.arrays.items():
            self.record.codes.setdefault(name, []).append(code)
        for name in self.failed:
            self.record.codes.pop(name, None)


class Row(NamedTuple):
    """A picture or a frame, on its way to the store."""

    seconds: float | None
    thumbnail: bytes
    arrays: dict[str, NDArray[Any]]  # By encoding: its code, or its input where a GPU encodes.
    faults: dict[str, WhyalikeError]


_Step = tuple[Reading, Row | None]  # One more row, or with None the end.


def read_files(
    pool: Pool, tasks: Iterable[ReadTask], gpu: Gpu | None, ahead: int
) -> Iterator[Reading | None]:
    """Each reading once it is whole, and None several times a second while none is."""
    loaded: set[tuple[WorkerProcess, Encoding]] = set()

    def read(worker: WorkerProcess, task: ReadTask, emit: Callable[[_Step], None]) -> None:
        task = task._replace(on_gpu=gpu.takes if gpu else frozenset())
        for encoding in task.encodings:
            if encoding not in task.on_gpu and (worker, encoding) not in loaded:
                _load(worker, encoding)
                loaded.add((worker, encoding))
        emit((_read(worker, task, emit), None))

    lost = []
    steps = pool.stream(read, tasks, ahead)
    for step in _encode_in_batches(steps, gpu) if gpu else steps:
        reading, row = step or (None, None)
        if reading and row:
            reading.add(row)
        elif reading and reading.is_lost:
            lost.append(reading.task)
        else:
            yield reading
            continue
        yield None
    if lost:
        yield from read_files(pool, lost, None, ahead)


def _load(worker: WorkerProcess, encoding: Encoding) -> None:
    """First, so that a fault of the installation ends the run and is not blamed on a file."""
    try:
        worker.call(load_network, encoding)
    except WorkerDied:
        raise WhyalikeError("A worker process died while loading the networks.") from None


def _read(
    worker: WorkerProcess,
    task: ReadTask,
    emit: Callable[[_Step], None],
    second_try: bool = False,
) -> Reading:
    reading = Reading(task, Record(task.path, task.stamp))
    record = reading.record

    at_work: str | None = None  # The encoding that the worker is making, if it is not decoding.

    def on_message(message: Row | bytes | str | None) -> None:
        nonlocal at_work
        at_work = message if isinstance(message, str) else None
        if isinstance(message, bytes):
            record.fingerprint = message
        elif isinstance(message, Row):
            emit((reading, message))

    try:
        record.facts = worker.call(read_file, task, second_try, on_message=on_message)
        return reading
    except Cancelled:
        raise
    except WorkerDied as death:
        # Until the fingerprint is there, only the drive was at work, and a share may stall.
        is_stalled = death.hung and not death.by_the_system and record.fingerprint is None
        if not (second_try or is_stalled):
            return _read(worker, task, emit, second_try=True)
        if at_work:  # The file was decoded, so it is not to blame, and the others can have it.
            others = tuple(encoding for encoding in task.encodings if encoding.name != at_work)
            reading = _read(worker, task._replace(encodings=others), emit)
            reading.faults.append(OurFault.of(RuntimeError(f"the worker died in {at_work}")))
            return reading
        problem = "its drive did not answer" if is_stalled else str(death)
        lasts = not (is_stalled or death.by_the_system)
    except UnreadableFile as error:
        problem, lasts = str(error), True
    except WhyalikeError as error:
        return Reading(task, Record(task.path, task.stamp), faults=[error])
    except OSError as error:  # Such as a permission: it may pass without the file changing.
        broken_link = isinstance(error, FileNotFoundError) and os.path.islink(task.path)
        problem, lasts = (
            "a link to a missing file" if broken_link else error.strerror or "error",
            False,
        )
    return Reading(task, Record(task.path, task.stamp if lasts else NO_STAMP, problem))


def _encode_in_batches(steps: Iterable[_Step | None], gpu: Gpu) -> Iterator[_Step | None]:
    """Each file's steps in their order, with codes in place of inputs."""
    batches: deque[Future[Sequence[_Step]]] = deque()

    def finished(most_left: int) -> Iterator[_Step | None]:
        while batches and (batches[0].done() or len(batches) > most_left):
            is_done = wait([batches[0]], timeout=0.1).done
            yield from batches.popleft().result() if is_done else [None]

    held: list[_Step] = []
    rows, due = 0, 0.0
    for step in steps:
        if step and step[0].task.on_gpu:
            due = due if held else time.monotonic() + _LONGEST_WAIT_S
            held.append(step)
            rows += step[1] is not None
        else:
            yield step
        if held and (rows == BATCH or time.monotonic() > due):
            batches.append(gpu.thread.submit(_encode, held, gpu))
            held, rows = [], 0
        yield from finished(_BATCHES_AHEAD)
    if held:
        batches.append(gpu.thread.submit(_encode, held, gpu))
    yield from finished(0)


def _encode(steps: Sequence[_Step], gpu: Gpu) -> Sequence[_Step]:
    rows = defaultdict(list)
    for reading, row in steps:
        for encoding in reading.task.on_gpu:
            if row and encoding.name in row.arrays:
                rows[encoding].append(row.arrays)
    codes = gpu.encode({one: [arrays.pop(one.name) for arrays in rows[one]] for one in rows})
    if codes is None:
        for reading, _ in steps:
            reading.is_lost = True
    for encoding, batch in (codes or {}).items():
        for arrays, code in zip(rows[encoding], batch, strict=True):
            arrays[encoding.name] = code
    return steps


# What follows runs in a worker.


def load_network(encoding: Encoding) -> None:
    runner(encoding.definition.network)


def read_file(task: ReadTask, names_its_work: bool) -> Facts | None:
    """Sends the file's fingerprint and each Row, and if asked each encoding's name as it starts.

    The names tell what a worker died in. They are too many to send for every file.
    """
    if task.stand_ins:
        from ..media.thumbnail import decode_thumbnail

        for seconds, thumbnail in task.stand_ins:
            send(_row(task, seconds, decode_thumbnail(thumbnail), names_its_work))
        return None
    name = os.fsdecode(task.path)
    # First: were the file rewritten meanwhile, the next run can tell.
    send(fingerprint(task.path, heartbeat=send))
    if is_video(name):
        from ..media.video import probe_video, sample_frames

        for frame in sample_frames(name, heartbeat=send):
            send(_row(task, frame.seconds, frame.pixels, names_its_work))
        return probe_video(name)
    from ..media.picture import decode_picture

    picture = decode_picture(name)
    send(_row(task, None, picture.pixels, names_its_work))
    return picture.facts


def _row(task: ReadTask, seconds: float | None, pixels: Pixels, names_its_work: bool) -> Row:
    from ..media.thumbnail import encode_thumbnail

    row = Row(seconds, encode_thumbnail(pixels) if task.wants_thumbnail else b"", {}, {})
    for encoding in task.encodings:
        if names_its_work:
            send(encoding.name)
        try:
            prepared = encoding.prepare(pixels)
            on_gpu = encoding in task.on_gpu
            row.arrays[encoding.name] = prepared if on_gpu else encoding.encode(prepared[None])[0]
        except WhyalikeError as error:  # One encoding's failure does not stop the others.
            row.faults[encoding.name] = error
        except Exception as error:
            row.faults[encoding.name] = OurFault.of(error)
    return row
