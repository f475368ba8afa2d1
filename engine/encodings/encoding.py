"""An encoding as one library has it, and the one path from pixels to codes.

That path is `prepare` and then `encode`. Workers take both steps for one picture at a time, and a
GPU takes the second for many.
"""

import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks.onnx_runner import OnnxRunner
from ..networks.spec import Network, short_hash
from ..runtime.arrays import Codes, Floats, Pixels
from ..runtime.disk import write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from .added import Kind
from .built_in import built_in, newest
from .coder import Coder, sign_flips, with_projection
from .definition import Colour, Definition

RECORD_FILE = "view.json"
CONSTANTS_FILE = "constants.safetensors"
_KINDS_BY_PREFIX = {"timm:": "backbone", "torchvision:": "backbone", "forest:": "forest"}
_ADDED_KINDS = ("trained", "backbone", "forest")


@dataclass(frozen=True)
class Record:
    """All that fixes an encoding. The catalogue holds it, and view.json repeats it."""

    name: str  # Of its lane.
    kind: str  # A built-in encoding's name, or the kind of source.
    options: dict[str, Any]  # What that kind needs to define the encoding again.
    definition: str  # The definition's key.
    constants: str | None  # The hash of the constants file; None where features are the codes.
    bits: int | None
    width: int

    def as_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2)


@dataclass(frozen=True)
class Encoding:
    """Small and hashable, so that it can be sent to a worker, which keeps what it loads for it."""

    folder: Path
    record_json: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.folder, self.record_json)

    @cached_property
    def record(self) -> Record:
        return Record(**json.loads(self.record_json))

    @cached_property
    def definition(self) -> Definition:
        record = self.record
        known = record.kind in _ADDED_KINDS or record.kind in built_in()
        definition = (
            _define(record.name, record.kind, record.options, self.folder) if known else None
        )
        if definition is None or definition.key != record.definition:
            raise WhyalikeError(
                f"The view {record.name} is from a later release: upgrade whyalike."
            )
        return definition

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def recipe(self) -> str:
        record = self.record
        return short_hash(record.definition, record.constants, *record.options.values())

    def prepare(self, pixels: Pixels) -> NDArray[Any]:
        return self.definition.prepare(pixels)

    def encode(self, batch: NDArray[Any], device: str | None = None) -> Codes:
        """Stacked `prepare` outputs -> (n, width). With no torch `device`, on one CPU thread."""
        features = runner(self.definition.network, device)(batch)
        if not np.isfinite(features).all():  # Their code would be at distance 0 from its like.
            raise FloatingPointError(f"the features of {self.name} are not finite")
        if self.record.bits is None:
            return features
        if self.record.constants is None:
            return np.packbits(features > 0, axis=1)
        if split := self.definition.split:
            pictures = map(split, features)
            return np.array(
                [np.append(self._coder.codes(parts), where) for parts, where in pictures]
            )
        return self._coder.codes(features)

    def projected(self, features: Floats) -> Floats:
        """The values whose signs are the code."""
        return self._coder.project(self._coder.centred(features))

    def word_codes(self, text: str) -> Codes:
        assert self.definition.word_features
        return self._coder.word_codes(self.definition.word_features(text))

    def palette_codes(self, colours: Sequence[Colour]) -> Codes:
        assert self.definition.palette_features
        features = self.definition.palette_features(colours)
        return self._coder.query_codes(self._coder.centred(features))

    def heal(self) -> None:
        """Write again those of its folder's files that are damaged and can be made again."""
        self.folder.mkdir(0o700, exist_ok=True)
        if _content(self.folder / RECORD_FILE) != self.record_json.encode():
            write_atomically(self.folder / RECORD_FILE, self.record_json.encode())
        if self.record.constants not in (None, _hash(_content(self.folder / CONSTANTS_FILE))):
            write_atomically(self.folder / CONSTANTS_FILE, self._constants())

    @cached_property
    def _coder(self) -> Coder:
        from safetensors.numpy import load

        assert self.record.bits
        return Coder(load(self._constants()), self.definition.part_bits or self.record.bits)

    def _constants(self) -> bytes:
        content = _content(self.folder / CONSTANTS_FILE)
        if _hash(content) != self.record.constants:
            content = _make_constants(self.record.kind, self.definition)
        if _hash(content) != self.record.constants:
            raise WhyalikeError(
                f"{self.folder / CONSTANTS_FILE} is damaged: forget its view and add it again"
            )
        return content


@cache
def _shared(folder: Path, record_json: str) -> Encoding:
    return Encoding(folder, record_json)


_runners: dict[tuple[str, str | None], Callable[[NDArray[Any]], Floats]] = {}


def runner(network: Network | None, device: str | None = None) -> Callable[[NDArray[Any]], Floats]:
    """Opened on first use, and shared by all encodings of that network."""
    if network is None:
        return np.asarray
    if (network.key, device) not in _runners:
        if device is None:
            _runners[network.key, device] = OnnxRunner(network)
        else:
            from ..networks.torch_runner import TorchRunner

            _runners[network.key, device] = TorchRunner(network, device)
    return _runners[network.key, device]


def install_encoding(
    lane: str, source: str | None, folder: Path, progress: OnProgress = ignore_progress
) -> Encoding:
    """Write into the empty `folder` all that fixes the encoding. No source means built in."""
    if lane == "fused":
        raise WhyalikeError("a view cannot be named 'fused': that is the lane of the mix")
    if not re.fullmatch(r"\w[\w.-]{0,39}", lane):
        raise WhyalikeError(f"{lane!r} cannot name a view: use up to 40 letters, digits, . - and _")
    kind, options = newest(lane).name if not source else "trained", {}
    if source:
        kind = _KINDS_BY_PREFIX.get(source[: source.find(":") + 1], kind)
        options = _added_kind(kind).copy_in(source, folder, progress)
        for file in _define(lane, kind, options, folder).picture_files:
            file.ensure(progress)
    record, constants = _fix(lane, kind, options, folder)
    if constants:
        write_atomically(folder / CONSTANTS_FILE, constants)
    write_atomically(folder / RECORD_FILE, record.as_json().encode())
    return Encoding(folder, record.as_json())


@cache
def built_in_encoding(lane: str) -> Encoding:
    """The lane's newest, apart from any library. Its constants are made in memory."""
    nowhere = Path(os.devnull)
    return Encoding(nowhere, _fix(lane, newest(lane).name, {}, nowhere)[0].as_json())


def load_encoding(lane: str, folder: Path, recipe: str) -> Encoding | None:
    """From the folder alone, as format 1 keeps it. Only a built-in one outlives its view.json."""
    with suppress(ValueError, TypeError, AttributeError):
        encoding = Encoding(folder, _content(folder / RECORD_FILE).decode())
        if encoding.recipe == recipe:
            return encoding
    if lane in built_in():
        encoding = Encoding(folder, _fix(lane, lane, {}, folder)[0].as_json())
        if encoding.recipe == recipe:
            return encoding
    return None


def _fix(lane: str, kind: str, options: dict[str, Any], folder: Path) -> tuple[Record, bytes]:
    definition = _define(lane, kind, options, folder)
    constants = _make_constants(kind, definition) if definition.projected else b""
    width = definition.bits // 8 if definition.bits else options["features"]
    constants_hash = _hash(constants) if constants else None
    return Record(
        lane, kind, options, definition.key, constants_hash, definition.bits, width
    ), constants


def _make_constants(kind: str, definition: Definition) -> bytes:
    from safetensors.numpy import load, save

    assert definition.bits
    if kind in built_in() and definition.constants_file.exists():
        fitted = load(definition.constants_file.read_bytes())
        return save(dict(with_projection(fitted, definition.part_bits or definition.bits)))
    grey = definition.prepare(np.full((64, 64, 3), 128, np.uint8))
    features = runner(definition.network)(grey[None])
    if not np.isfinite(features).all():
        raise WhyalikeError(f"the weights of the view {definition.lane} give no finite features")
    return save({"flips": sign_flips(features.shape[1], definition.bits)})


def _define(lane: str, kind: str, options: dict[str, Any], folder: Path) -> Definition:
    if kind in _ADDED_KINDS:
        return _added_kind(kind).define(lane, options, folder)
    return built_in()[kind]


def _added_kind(kind: str) -> Kind:
    """Imported on use, as most libraries have none of them."""
    from .added import backbone, forest, trained

    return {"trained": trained.KIND, "backbone": backbone.KIND, "forest": forest.KIND}[kind]


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError, NotADirectoryError:
        return b""


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
