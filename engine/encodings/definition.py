"""What an encoding is, apart from any library."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..networks.onnx_runner import graph_of
from ..networks.prepared import Prepared
from ..networks.spec import HubFile, Network, short_hash
from ..runtime.arrays import Floats, Pixels

Colour = tuple[int, int, int]


def constants_file(name: str) -> Path:
    return Path(str(files("whyalike.resources") / "constants" / f"{name}.safetensors"))


@dataclass(frozen=True)
class Definition:
    """Once released it never changes. A better one takes the lane's next `generation`."""

    lane: str
    label: str
    prepare: Callable[[Pixels], NDArray[Any]]
    render: Callable[[Pixels], Pixels]  # The picture as this encoding sees it.
    network: Network | None  # None: `prepare` gives the features itself.
    bits: int | None  # None: the codes are floats.
    generation: int = 1
    projected: bool = True  # False: the code is the features themselves, or their signs.
    close: float | None = None  # The distance under which a match is really close.
    # Pairs of its own distance and that on the common scale, between (0, 0) and (1, 1). They count
    # where a lane mixes it with another encoding.
    calibration: Sequence[tuple[float, float]] = ()
    is_deep: bool = False  # It is slow, and so waits for the deep pass.
    cpu_seconds: float = 0  # For a picture on one core, to tell how long the deep pass will take.
    strengthens: Mapping[str, float] = field(default_factory=dict)  # Its share in other lanes.
    palette_features: Callable[[Sequence[Colour]], Floats] | None = None  # -> (1, d)
    word_features: Callable[[str], Floats] | None = None  # -> (1, d)
    word_files: tuple[Prepared, ...] = ()  # What `word_features` reads,
    word_downloads: tuple[HubFile, ...] = ()  # and what that is made from, besides the network.

    @property
    def name(self) -> str:
        return self.lane if self.generation == 1 else f"{self.lane}@{self.generation}"

    @cached_property
    def key(self) -> str:
        return short_hash(self.generation, self.network and self.network.key, self.bits)

    @property
    def picture_files(self) -> list[Prepared]:
        """What it needs to encode pictures on a CPU, besides its folder in the library."""
        return [graph_of(self.network)] if self.network else []

    @property
    def model_files(self) -> list[Prepared]:
        return [*self.picture_files, *self.word_files]

    @property
    def downloads(self) -> list[HubFile]:
        """What its `model_files` are made from."""
        weights = self.network.weights if self.network else ()
        return [file for file in (*weights, *self.word_downloads) if isinstance(file, HubFile)]
