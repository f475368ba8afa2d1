"""A view as one library has it: a definition, and the constants that were fixed on adding it."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks.spec import LocalFile, Network, short_hash
from ..runtime.arrays import Codes, Floats, Pixels
from ..runtime.disk import write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from .coder import Coder
from .definition import Colour, Definition

RECORD_FILE = "view.json"
CONSTANTS_FILE = "constants.safetensors"


@dataclass(frozen=True)
class Record:
    """The content of view.json."""

    name: str
    kind: str  # A built-in view's name, or the kind of source.
    options: dict[str, Any]  # What that kind needs to define the view again.
    definition: str  # The definition's key when the view was added.
    constants: str | None  # The hash of the constants file; None where features are the codes.
    bits: int | None
    width: int

    def write(self, folder: Path) -> None:
        text = json.dumps(dataclasses.asdict(self), indent=2)
        write_atomically(folder / RECORD_FILE, text.encode())


class View:
    def __init__(self, folder: Path, record: Record, definition: Definition) -> None:
        self.folder = folder
        self.name = record.name
        self.label = definition.label
        self.recipe = short_hash(record.definition, record.constants, *record.options.values())
        self.bits = record.bits
        self.width = record.width
        self.dtype: np.dtype[Any] = np.dtype(np.float32 if record.bits is None else np.uint8)
        self.close = definition.close
        self.takes_words = definition.word_features is not None
        self.takes_palette = definition.palette_features is not None
        self._record = record
        self.definition = definition

    @property
    def outdated(self) -> bool:
        """This release computes other features than the stored codes were made from."""
        return self.definition.key != self._record.definition

    @property
    def network(self) -> Network | None:
        return self.definition.network

    def is_ready(self) -> bool:
        return all(file.find() is not None for file in self.definition.files)

    def make_ready(self, progress: OnProgress = ignore_progress) -> None:
        for file in self.definition.files:
            file.ensure(progress)

    def prepare(self, pixels: Pixels) -> NDArray[Any]:
        return self.definition.prepare(pixels)

    def render(self, pixels: Pixels) -> Pixels:
        return self.definition.render(pixels)

    def code(self, features: Floats) -> Codes:
        if self.bits is None:
            return features
        if self._record.constants is None:
            return np.packbits(features > 0, axis=1)
        return self._coder.codes(features)

    def word_codes(self, text: str) -> Codes:
        if self.definition.word_features is None:
            raise WhyalikeError(f"the view {self.name} takes no words")
        return self._coder.word_codes(self.definition.word_features(text))

    def palette_codes(self, colours: Sequence[Colour]) -> Codes:
        if self.definition.palette_features is None:
            raise WhyalikeError(f"the view {self.name} takes no palette")
        features = self.definition.palette_features(colours)
        return self._coder.query_codes(self._coder.centred(features))

    @cached_property
    def _coder(self) -> Coder:
        from safetensors.numpy import load

        if self.outdated:
            raise WhyalikeError(
                f"the view {self.name} was made by another release: index the library again"
            )
        assert self._record.constants and self.bits
        file = LocalFile(self.folder / CONSTANTS_FILE, self._record.constants)
        return Coder(load(file.fetch(ignore_progress).read_bytes()), self.bits)
