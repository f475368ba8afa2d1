"""The GPU, in a worker of its own.

A driver that crashes or hangs then costs only that process, and the card's memory comes back when
the pass ends. It takes seconds to start, so under "auto" the CPU encodes until it is ready.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..encodings.encoding import Encoding, runner
from ..networks import devices
from ..networks.failures import root_cause
from ..networks.spec import NoWeights
from ..runtime.arrays import Codes
from ..runtime.errors import Cancelled, WhyalikeError
from ..runtime.workers import WorkerDied, WorkerProcess, send

BATCH = 128

Inputs = Mapping[Encoding, Sequence[NDArray[Any]]]


class Gpu:
    """`warn` hears a sentence whenever it gives way. Only under "cuda" does a failure raise."""

    def __init__(
        self,
        request: str,
        encodings: Iterable[Encoding],
        warn: Callable[[str], object],
        background: bool,
    ) -> None:
        self.takes: frozenset[Encoding] = frozenset()  # None before it is ready, or once it fails.
        self.is_required = request == "cuda"
        self.thread = ThreadPoolExecutor(1, "gpu")  # Every call to the worker is made on it.
        self._warn = warn
        self._worker = WorkerProcess(background=background)
        self.started = self.thread.submit(self._start, request, tuple(encodings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()
        self.thread.shutdown(cancel_futures=True)

    def encode(self, inputs: Inputs) -> dict[Encoding, Codes] | None:
        """None once the GPU has failed."""
        return self._call(_encode, inputs) if self.takes else None

    def _start(self, request: str, encodings: Sequence[Encoding]) -> None:
        self.takes = self._call(_load, request, encodings) or frozenset()
        if not self.takes:
            self._worker.rest()

    def _call[T](self, function: Callable[..., T], *args: object) -> T | None:
        try:
            result: T = self._worker.call(_plainly, function, *args, on_message=self._hear)
            return result
        except Cancelled:
            raise
        except WorkerDied as death:
            cause = "its process hung" if death.hung else "its process crashed"
        except WhyalikeError as error:
            cause = str(error)
        self.takes = frozenset()
        self._worker.rest()
        if self.is_required:
            raise WhyalikeError(f"The GPU failed ({cause}). --device auto goes on without it.")
        self._warn(f"The GPU failed ({cause}), so the CPU goes on.")
        return None

    def _hear(self, message: str | None) -> None:
        if message:
            self._warn(message)


# What follows runs in the worker.

_device = "cpu"


def _plainly[T](function: Callable[..., T], *args: object) -> T:
    try:
        return function(*args)
    except Exception as error:  # torch and the libraries under it share no base.
        raise WhyalikeError(root_cause(error)) from None


def _load(request: str, encodings: Sequence[Encoding]) -> frozenset[Encoding]:
    """Those that it can make."""
    global _device
    _device, description = devices.choose_device(request)
    if _device == "cpu":
        send(f"Indexing runs on {description}.")
        return frozenset()
    return frozenset(filter(_warm_up, encodings))


def _warm_up(encoding: Encoding) -> bool:
    """The first batch is slow, and shows most faults before any picture has to meet them."""
    network = encoding.definition.network
    assert network
    send()
    try:
        noise = np.random.default_rng(0).integers(256, size=(BATCH, *network.shape), dtype=np.uint8)
        runner(network, _device)(noise)
    except NoWeights:
        deep = " --deep" * encoding.definition.is_deep
        send(
            "The GPU lacks a network's weights, so the CPU runs that one. "
            f"`whyalike models --gpu{deep}` fetches them."
        )
        return False
    return True


def _encode(inputs: Inputs) -> dict[Encoding, Codes]:
    return {encoding: encoding.encode(np.stack(rows), _device) for encoding, rows in inputs.items()}
