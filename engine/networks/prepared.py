"""Files prepared from a model, such as its graph: in the user's cache or in a supplied folder.

Each file's name holds its checksum, since a graph with damaged weights would still run and give
wrong codes.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..runtime.disk import cache_folder, write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from .failures import NO_TORCH, has_torch

MODELS_VARIABLE = "WHYALIKE_MODELS"
_WAIT_S = 0.5


@dataclass(frozen=True)
class Prepared:
    stem: str  # It changes whenever the content would.
    suffix: str
    make: Callable[[OnProgress], bytes]

    def find(self) -> Path | None:
        supplied = os.environ.get(MODELS_VARIABLE)
        found = self._find_in(Path(supplied).expanduser()) if supplied else None
        return found or self._find_in(_cache())

    def ensure(self, progress: OnProgress) -> Path:
        """A sound copy, made now if there is none."""
        return self.find() or self._make_once(progress)

    def copy_to(self, folder: Path, progress: OnProgress) -> Path:
        path = self._find_in(folder)
        if path is None:
            path = self._write(folder, self.ensure(progress).read_bytes())
            path.chmod(0o644)  # It is meant for other machines and accounts.
        return path

    def _make_once(self, progress: OnProgress) -> Path:
        from filelock import FileLock, Timeout

        if not has_torch():
            raise WhyalikeError(
                f"the model {self.stem} is missing or damaged, and preparing it {NO_TORCH}; "
                f"or set {MODELS_VARIABLE} to a folder written by `whyalike models`"
            )
        _cache().mkdir(parents=True, exist_ok=True)
        lock = FileLock(_cache() / f"{self.stem}.lock")
        while True:
            try:
                held = lock.acquire(timeout=_WAIT_S)
                break
            except Timeout:
                progress(Progress("Waiting for another process to prepare a model"))
        with held:
            return self.find() or self._write(_cache(), self.make(progress))

    def _copies(self, folder: Path) -> list[Path]:
        return sorted(folder.glob(f"{self.stem}.*{self.suffix}"))

    def _find_in(self, folder: Path) -> Path | None:
        import xxhash

        for path in self._copies(folder):
            with suppress(OSError), path.open("rb") as file:
                checksum = hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
                if path.name == self._name(checksum):
                    return path
        return None

    def _write(self, folder: Path, content: bytes) -> Path:
        import xxhash

        for damaged in self._copies(folder):
            damaged.unlink()
        path = folder / self._name(xxhash.xxh3_64_hexdigest(content))
        write_atomically(path, content)
        return path

    def _name(self, checksum: str) -> str:
        return f"{self.stem}.{checksum}{self.suffix}"


def _cache() -> Path:
    return cache_folder() / "models"
