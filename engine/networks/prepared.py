"""Files prepared from a model, such as its graph: in the user's cache or in a supplied folder.

Each file's name holds its checksum, since a graph with damaged weights would still run and give
wrong codes.
"""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..runtime.disk import cache_folder, write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from .failures import NO_TORCH, has_torch

MODELS_VARIABLE = "WHYALIKE_MODELS"
_WAIT_S = 0.5
_RECENT_S = 3600


@dataclass(frozen=True)
class Prepared:
    stem: str  # It changes whenever the content would.
    suffix: str
    make: Callable[[OnProgress], bytes]

    def find(self) -> Path | None:
        return next(filter(None, map(self._find_in, model_folders())), None)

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
        model_cache().mkdir(parents=True, exist_ok=True)
        lock = FileLock(model_cache() / f"{self.stem}.lock")
        while True:
            try:
                held = lock.acquire(timeout=_WAIT_S)
                break
            except Timeout:
                progress(Progress("Waiting for another process to prepare a model"))
        with held:
            return self.find() or self._write(model_cache(), self.make(progress))

    def _copies(self, folder: Path) -> list[Path]:
        return sorted(folder.glob(f"{self.stem}.*{self.suffix}"))

    def _find_in(self, folder: Path) -> Path | None:
        for path in self._copies(folder):
            with suppress(OSError):
                if path.name == self._name(_checksum(path, path.stat().st_ctime_ns)):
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


@cache
def _checksum(path: Path, changed_ns: int) -> str:
    """The time is an argument so that a file is read again only once it has changed."""
    import xxhash

    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def open_session(graph: Path, save_to: Path | None = None) -> Any:
    """A session on one thread. `save_to` keeps the optimisations that suit every processor."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # Errors only.
    if save_to is not None:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_to)
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is several times slower.
    )


def model_cache() -> Path:
    return cache_folder() / "models"


def model_folders() -> list[Path]:
    """Where models are looked for, in order."""
    supplied = os.environ.get(MODELS_VARIABLE)
    return [Path(supplied).expanduser(), model_cache()] if supplied else [model_cache()]


def prune_cache(is_used: Callable[[str], bool]) -> None:
    """Delete the files whose stem is not used, and the drafts of preparations that were killed.

    A recent file stays, since another process may be at work on it.
    """
    for path in model_cache().glob("*"):
        stem = re.sub(r"(\.[0-9a-f]{16})?\.\w+(\.part)?$", "", path.name)
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _RECENT_S and not is_used(stem):
                path.unlink()
