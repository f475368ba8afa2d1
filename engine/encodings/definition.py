"""What a kind of view is, apart from any library."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..networks.onnx_runner import graph_of
from ..networks.prepared import Prepared
from ..networks.spec import Network, short_hash
from ..runtime.arrays import Floats, Pixels

Colour = tuple[int, int, int]


def constants_file(name: str) -> Path:
    return Path(str(files("whyalike.resources") / "constants" / f"{name}.safetensors"))


@dataclass(frozen=True)
class Definition:
    label: str
    version: int  # Raise it whenever `prepare` or the shipped constants change.
    prepare: Callable[[Pixels], NDArray[Any]]
    render: Callable[[Pixels], Pixels]
    network: Network | None  # None: `prepare` gives the features itself.
    bits: int | None  # None: the codes are floats.
    projected: bool = True  # False: the code is the features themselves, or their signs.
    close: float | None = None  # The distance under which a match is really close.
    palette_features: Callable[[Sequence[Colour]], Floats] | None = None  # -> (1, d)
    word_features: Callable[[str], Floats] | None = None  # -> (1, d)
    word_files: tuple[Prepared, ...] = ()  # What `word_features` reads.

    @cached_property
    def key(self) -> str:
        return short_hash(self.version, self.network and self.network.key, self.bits)

    @property
    def files(self) -> list[Prepared]:
        """All that the view needs on a CPU, besides its folder in the library."""
        return [graph_of(self.network), *self.word_files] if self.network else []
