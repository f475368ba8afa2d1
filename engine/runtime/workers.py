"""A process that runs plain functions, so that a crash or a hang in a decoder costs one call.

It is a fresh interpreter: forking is unsafe beside Qt, and multiprocessing's spawn would run the
caller's script again. Process pools also lack what videos need: results while a call goes on.
"""

import faulthandler
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any

from .errors import Cancelled, OurFault, WhyalikeError

PATIENCE_S = 60.0  # A call that sends nothing for this long has hung.
FROZEN_FLAG = "--serve-as-worker"

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)

_KILLED = (-9, -15, -1)  # By SIGKILL, SIGTERM or SIGHUP, which no decoder sends itself.


class WorkerDied(WhyalikeError):
    def __init__(self, silent_s: float, exit_code: int | None) -> None:
        self.hung = silent_s > 0.9 * PATIENCE_S
        # The system kills when memory runs short, and a watchdog that fires late was frozen
        # along with the decoder, as in a paused virtual machine.
        self.by_the_system = silent_s > 1.1 * PATIENCE_S or exit_code in _KILLED
        reason = "the decoder hung" if self.hung else "the decoder crashed"
        killed = "the system stopped the decoder, as it does when memory runs short"
        super().__init__(killed if exit_code in _KILLED else reason)


class WorkerProcess:
    """Starts on the first call, and again after a crash. Calls from several threads take turns."""

    def __init__(self, *, background: bool = False, watched: bool = True) -> None:
        """A `background` worker yields to other programs. One not `watched` may take any time."""
        self._background = background
        self._watched = watched
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._turn = threading.Lock()
        self._life = threading.Lock()

    def call[T](
        self,
        function: Callable[..., T],
        *args: object,
        on_message: Callable[[Any], None] = lambda message: None,
    ) -> T:
        """Run `function(*args)` in the worker. What it `send`s goes to `on_message`."""
        with self._turn:
            process = self._running()
            assert process.stdin and process.stdout
            try:
                kind, value = self._exchange(process, (function, args, self._patience()))
                while kind == "message":
                    on_message(value)
                    kind, value = self._exchange(process, None)
            except BaseException:
                self._discard()
                raise
        if kind == "error":
            raise value
        return value  # type: ignore[no-any-return]

    def close(self) -> None:
        """End the process now. A call under way raises Cancelled."""
        with self._life:
            self._closed = True
            if self._process:
                self._process.kill()
        with self._turn:
            self._discard()

    def rest(self) -> None:
        """End the process once no call is under way, and give its memory back until the next."""
        with self._turn:
            self._discard()

    def _patience(self) -> float | None:
        return PATIENCE_S if self._watched else None

    def _exchange(self, process: Any, request: object) -> tuple[str, Any]:
        start = time.monotonic()
        try:
            if request is not None:
                _write(process.stdin, request)
            return pickle.load(process.stdout)  # type: ignore[no-any-return]
        except OSError, EOFError, pickle.UnpicklingError:
            if self._closed:
                raise Cancelled("Stopped.") from None
            silent_s = time.monotonic() - start
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            raise WorkerDied(silent_s, process.returncode) from None

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self._discard()
        with self._life:
            if self._closed:
                raise Cancelled("Stopped.")
            if self._process is None:
                self._process = _launch(self._background)
            return self._process

    def _discard(self) -> None:
        with self._life:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # Closes its pipes and waits for it.
                process.kill()


_spares: list[WorkerProcess] = []


@contextmanager
def spare_worker(*modules: str) -> Iterator[None]:
    """Start a worker and have it import `modules`, while this process does its own imports."""
    worker = WorkerProcess()
    _spares.append(worker)

    def prepare() -> None:
        with suppress(WhyalikeError):  # Whoever takes the worker meets the same fault.
            worker.call(_import, modules)

    threading.Thread(target=prepare, daemon=True).start()
    try:
        yield
    finally:
        _spares.clear()
        worker.close()


def ready_worker() -> WorkerProcess:
    """The spare one, if there is one."""
    return _spares.pop() if _spares else WorkerProcess()


def _import(modules: Iterable[str]) -> None:
    for module in modules:
        import_module(module, __package__)


def _launch(background: bool) -> subprocess.Popen[bytes]:
    script = ["-P", "-c", f"from {__name__} import serve; serve()"]
    process = subprocess.Popen(
        [sys.executable, *([FROZEN_FLAG] if getattr(sys, "frozen", False) else script)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # Decoders chatter. Their errors come back as exceptions.
        env={**os.environ, **_ONE_THREAD, "ORT_DISABLE_TELEMETRY": "1"},
        process_group=0 if os.name == "posix" else None,  # Ctrl+C is for the parent to handle.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if background:
        import psutil

        with suppress(psutil.Error):
            psutil.Process(process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    return process


def _write(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


# What follows runs in the worker.

_replies: IO[bytes] | None = None
_patience: float | None = None
_sending = threading.Lock()


def send(message: object = None) -> None:
    """Pass `message` to the caller, which also shows that the call has not hung."""
    if _replies is None:  # The function was called directly, in no worker.
        return
    with _sending:
        _reply("message", message)
        _arm_watchdog()


def _reply(kind: str, value: object) -> None:
    faulthandler.cancel_dump_traceback_later()  # Waiting for a paused caller is no hang.
    assert _replies
    _write(_replies, (kind, value))


def _arm_watchdog() -> None:
    if _patience:
        # A C thread: it ends the process even while a decoder holds the GIL.
        faulthandler.dump_traceback_later(_patience, exit=True, file=2)


def serve() -> None:
    global _replies, _patience
    _replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not land among the replies.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        function, args, _patience = requests.get()
        _arm_watchdog()
        try:
            reply = ("result", function(*args))
        except (WhyalikeError, OSError) as error:
            reply = ("error", error)
        except Exception as error:
            reply = ("error", OurFault.of(error))
        _reply(*reply)


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    """The pipe closes when the parent dies, however it dies, and then this process ends too."""
    try:
        with os.fdopen(os.dup(0), "rb") as pipe:
            while True:
                requests.put(pickle.load(pipe))
    finally:
        os._exit(0)
