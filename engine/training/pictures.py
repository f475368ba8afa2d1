"""The pictures as a network's input, within a fixed amount of memory."""

import os
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import xxhash
from numpy.typing import NDArray

from ..encodings.inputs import INPUTS, Planes, centre_crop
from ..media.picture import decode_picture
from ..runtime.arrays import Ids
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from ..runtime.workers import WorkerProcess
from .splits import Part, Source

MEMORY_BYTES = 1 << 30  # For each part. The pictures beyond it are decoded each time they are used.
_READ_AT_ONCE = 128

OnSkip = Callable[[str, str], None]  # The path, and why it cannot be read.
Read = Callable[[Sequence[Source], int], list[Planes | str]]  # Planes, or why there are none.


def prepare(source: Source, input: str, side: int) -> Planes:
    """The central square, just as a view prepares a query."""
    pixels = decode_picture(source).pixels if isinstance(source, str) else np.dstack([source] * 3)
    return INPUTS[input](centre_crop(pixels, side, side))


@contextmanager
def reader(input: str) -> Iterator[Read]:
    """Files are decoded in worker processes, where a decoder that crashes costs one picture."""
    workers = [WorkerProcess() for _ in range(min(os.cpu_count() or 1, 16))]
    idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
    for worker in workers:
        idle.put(worker)

    def read_file(path: Source, side: int) -> Planes | str:
        worker = idle.get()
        try:
            return worker.call(prepare, path, input, side)
        except (WhyalikeError, OSError) as error:
            return getattr(error, "strerror", None) or str(error)
        finally:
            idle.put(worker)

    def read(sources: Sequence[Source], side: int) -> list[Planes | str]:
        if sources and isinstance(sources[0], str):
            return list(threads.map(read_file, sources, [side] * len(sources)))
        return [prepare(source, input, side) for source in sources]

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            yield read
        finally:
            for worker in workers:
                worker.close()


class Pictures:
    """The readable pictures of one part. Reading them once gives their statistics too."""

    def __init__(
        self, name: str, part: Part, side: int, read: Read, on_skip: OnSkip, progress: OnProgress
    ) -> None:
        self._side, self._read = side, read
        self._kept: list[Planes] = []
        readable = []
        digest = xxhash.xxh3_128()
        total: NDArray[np.float64] = np.zeros(1)
        squares = 0.0
        for start in range(0, len(part.sources), _READ_AT_ONCE):
            progress(Progress(f"Reading {name} pictures", start, len(part.sources), "pictures"))
            sources = part.sources[start : start + _READ_AT_ONCE]
            for index, planes in enumerate(read(sources, side), start):
                if isinstance(planes, str):
                    on_skip(str(part.sources[index]), planes)
                    continue
                readable.append(index)
                if len(readable) * planes.nbytes <= MEMORY_BYTES:
                    self._kept.append(planes)
                digest.update(_identity(part.sources[index]))
                total = total + planes
                squares += np.square(planes, dtype=np.float32).mean(dtype=np.float64)
        if not readable:
            raise WhyalikeError(
                f"No readable {name} pictures are left. Add pictures: a class needs three, to give"
                " one each to training, validation and the test."
            )
        self._part = part.take(np.array(readable))
        self.labels = self._part.labels
        digest.update(self.labels.tobytes())
        self.digest = digest.hexdigest()
        self.mean = total / len(readable)  # (side, side, channels)
        variance = squares / len(readable) - np.square(self.mean.mean((0, 1))).mean()
        self.spread = float(np.sqrt(max(variance, 1)))  # About each channel's mean.

    def __len__(self) -> int:
        return len(self.labels)

    def load(self, indices: Ids) -> NDArray[np.uint8]:
        """(pictures, side, side, channels)"""
        missing = self._part.take(indices[indices >= len(self._kept)]).sources
        decoded = zip(missing, self._read(missing, self._side), strict=True)
        batch = []
        for index in indices:
            path, planes = ("", self._kept[index]) if index < len(self._kept) else next(decoded)
            if isinstance(planes, str):
                raise WhyalikeError(f"{path} can no longer be read: {planes}")
            batch.append(planes)
        return np.stack(batch)


def _identity(source: Source) -> bytes:
    """The same wherever the data set is moved to, and whichever decoder reads it."""
    if isinstance(source, str):
        return os.fsencode(f"{os.path.basename(source)}/{os.path.getsize(source)}/")
    return source.tobytes()
