"""The record of a network: enough to find its cached graph without importing torch."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..runtime.disk import file_hash, write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress
from .prepared import model_cache, model_folders

if TYPE_CHECKING:
    from torch import nn


class NoWeights(WhyalikeError):
    """They are not on this machine, and nobody has asked for a download."""


def short_hash(*parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class HubFile:
    """A file on the Hugging Face hub, pinned by its revision and its content."""

    repo: str
    revision: str
    sha256: str
    size: int
    name: str = "model.safetensors"

    @property
    def stem(self) -> str:
        return f"download-{self.sha256[:16]}"

    def fetch(self, progress: OnProgress | None) -> Path:
        """With no `progress` to show a download, there is none."""
        from .hub import download, find

        source = self.repo, self.revision, self.name, self.sha256
        if found := find(*source, [folder / self._path.name for folder in model_folders()]):
            return found
        if progress is None:
            raise NoWeights(f"the weights of {self.repo} are not on this machine")
        return download(*source, self._path, progress)

    def copy_to(self, folder: Path, progress: OnProgress) -> Path:
        found, copy = self.fetch(progress), folder / self._path.name
        if found != copy:
            write_atomically(copy, found.read_bytes(), mode=0o644)
        return copy

    def discard(self) -> None:
        """Delete it, whole or half fetched."""
        for path in model_cache().glob(f"{self.stem}.*"):
            with suppress(
                OSError
            ):  # On Windows, the worker that fetches it may not have ended yet.
                path.unlink()

    @property
    def _path(self) -> Path:
        return model_cache() / f"{self.stem}{Path(self.name).suffix}"


@dataclass(frozen=True)
class LocalFile:
    """A file that was copied into a library, with the hash that it had then."""

    path: Path
    sha256: str

    def fetch(self, progress: OnProgress | None) -> Path:
        if not self.path.is_file() or file_hash(self.path) != self.sha256:
            raise WhyalikeError(
                f"{self.path} is missing or damaged: forget its view and add it again"
            )
        return self.path


@dataclass(frozen=True)
class Network:
    """`build` takes the weights files, and gives a module: (n, c, h, w) in 0..255 -> (n, d)."""

    name: str
    version: int  # Raise it whenever `build` computes something else.
    weights: tuple[HubFile | LocalFile, ...]
    licence: str
    build: Callable[..., nn.Module]
    shape: tuple[int, ...]  # Of one input: (h, w, c) of uint8.
    int8: bool = False  # For matrix products alone. It would ruin small convolutions.
    half: bool = True  # Whether a GPU may run it at half precision.
    constants: tuple[Path, ...] = ()  # Fitted files that `build` reads.
    size_step: int | None = None  # It also takes any other height and width in steps of this.

    @cached_property
    def key(self) -> str:
        """Changes with anything that changes the features, and never with a package or device."""
        hashes = [*(file.sha256 for file in self.weights), *map(file_hash, self.constants)]
        return f"{self.name}-{short_hash(self.version, self.shape, *hashes)}"

    def load(self, progress: OnProgress | None) -> nn.Module:
        files = [file.fetch(progress) for file in self.weights]
        return self.build(*files).eval().requires_grad_(False)
