"""What an encoding is, apart from any library."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..networks.onnx_runner import graph_of
from ..networks.prepared import Prepared
from ..networks.spec import HubFile, Network, short_hash
from ..runtime.arrays import Codes, Floats, Pixels

Colour = tuple[int, int, int]


class Scale(NamedTuple):
    """The distances at which the verdict changes. Bars and words all come from these."""

    very_alike: float
    alike: float  # Anything farther is not really close.
    a_little_alike: float
    unrelated: float


UNCALIBRATED = Scale(0.25, 0.37, 0.43, 0.5)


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
    constants_from: str | None = None  # Another encoding, whose fitted constants it shares.
    scale: Scale = UNCALIBRATED
    asked_scale: Scale = UNCALIBRATED  # For words or a palette, before they are stretched.
    # Pairs of its own distance and that on the common scale, between (0, 0) and (1, 1). They count
    # where a lane mixes it with another encoding.
    calibration: Sequence[tuple[float, float]] = ()
    is_deep: bool = False  # It is slow, and so waits for the deep pass.
    brings: tuple[str, ...] = ()  # Lanes that the user does not see, which come and go with it.
    # For several codes a picture: from its features to those of its parts, each of which gets
    # `part_bits`, and to bytes that say where they lie.
    split: Callable[[Floats], tuple[Floats, Codes]] | None = None
    part_bits: int | None = None
    explained_by: Network | None = None  # It tells where in a picture the features come from.
    cpu_seconds: float = 0  # For a picture on one core, to tell how long the deep pass will take.
    strengthens: Mapping[str, float] = field(default_factory=dict)  # Its share in other lanes.
    palette_features: Callable[[Sequence[Colour]], Floats] | None = None  # -> (1, d)
    word_features: Callable[[str], Floats] | None = None  # -> (1, d)
    word_files: tuple[Prepared, ...] = ()  # What `word_features` reads,
    word_downloads: tuple[HubFile, ...] = ()  # and what that is made from, besides the network.

    @property
    def name(self) -> str:
        return self.lane if self.generation == 1 else f"{self.lane}@{self.generation}"

    @property
    def constants_file(self) -> Path:
        """Where a built-in encoding's fitted constants are, if it has any."""
        name = self.constants_from or self.name
        return Path(str(files("whyalike.resources") / "constants" / f"{name}.safetensors"))

    @cached_property
    def key(self) -> str:
        return short_hash(self.generation, self.network and self.network.key, self.bits)

    @property
    def picture_files(self) -> list[Prepared]:
        """What it needs to encode pictures on a CPU, besides its folder in the library."""
        return [graph_of(self.network)] if self.network else []

    @property
    def model_files(self) -> list[Prepared]:
        explaining = [graph_of(self.explained_by)] if self.explained_by else []
        return [*self.picture_files, *self.word_files, *explaining]

    @property
    def downloads(self) -> list[HubFile]:
        """What its `model_files` are made from."""
        weights = self.network.weights if self.network else ()
        return [file for file in (*weights, *self.word_downloads) if isinstance(file, HubFile)]
