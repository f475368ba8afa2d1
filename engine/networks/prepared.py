"""Files prepared from a model, such as its graph: in the user's cache or in a supplied folder.

Each file ends with a checksum of what precedes it, since a graph with damaged weights would
still run and give wrong codes.
"""

import importlib.util
import mmap
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..disk import cache_folder, write_atomically
from ..errors import WhyalikeError
from ..progress import OnProgress, Progress

MODELS_VARIABLE = "WHYALIKE_MODELS"
_CHECKSUM_BYTES = 8
_WAIT_S = 0.5


@dataclass(frozen=True)
class Prepared:
    name: str  # A file name that changes whenever the content would.
    make: Callable[[OnProgress], bytes]

    def find(self) -> memoryview | None:
        """The content, mapped from the first sound copy."""
        supplied = os.environ.get(MODELS_VARIABLE)
        for folder in [Path(supplied).expanduser(), _cache()] if supplied else [_cache()]:
            if (content := _map(folder / self.name)) is not None:
                return content
        return None

    def read(self, progress: OnProgress) -> memoryview:
        """The content, made now if it is missing or damaged."""
        return self.find() or self._make_once(progress)

    def copy_to(self, folder: Path, progress: OnProgress) -> Path:
        path = folder / self.name
        if _map(path) is None:
            _write(path, self.read(progress))
            path.chmod(0o644)  # It is meant for other machines and accounts.
        return path

    def _make_once(self, progress: OnProgress) -> memoryview:
        from filelock import FileLock, Timeout

        if importlib.util.find_spec("torch") is None:
            raise WhyalikeError(
                f"the model {self.name} is missing or damaged, and preparing it needs PyTorch: "
                f"set {MODELS_VARIABLE} to a folder written by `whyalike models`"
            )
        _cache().mkdir(parents=True, exist_ok=True)
        lock = FileLock(_cache() / f"{self.name}.lock")
        while True:
            try:
                held = lock.acquire(timeout=_WAIT_S)
                break
            except Timeout:
                progress(Progress("Waiting for another process to prepare a model"))
        with held:
            if (content := self.find()) is None:
                content = memoryview(self.make(progress))
                _write(_cache() / self.name, content)
            return content


def _cache() -> Path:
    return cache_folder() / "models"


def _checksum(content: memoryview) -> bytes:
    import xxhash

    return xxhash.xxh3_64_digest(content)


def _write(path: Path, content: memoryview) -> None:
    write_atomically(path, b"".join((content, _checksum(content))))


def _map(path: Path) -> memoryview | None:
    try:
        with path.open("rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):  # An empty file cannot be mapped.
        return None
    content = whole[:-_CHECKSUM_BYTES]
    return content if whole[-_CHECKSUM_BYTES:] == _checksum(content) else None
