"""Adds a view to a library's folder, and reads it back."""

import json
import re
from pathlib import Path

import numpy as np

from ..networks.onnx_runner import OnnxRunner, graph_of
from ..networks.spec import file_hash
from ..runtime.disk import write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from .coder import Constants, sign_flips, with_projection
from .crcb import CRCB
from .defaults import DEFAULTS
from .definition import Definition, constants_file
from .kind import Kind, Options
from .text import TEXT
from .view import CONSTANTS_FILE, RECORD_FILE, Record, View

BUILT_IN = {**DEFAULTS, "crcb": CRCB, "text": TEXT}

_KINDS_BY_PREFIX = {"timm:": "backbone", "torchvision:": "backbone", "forest:": "forest"}


def install_view(
    name: str, source: str | None, folder: Path, progress: OnProgress = ignore_progress
) -> View:
    """Write into the empty `folder` all that defines the view for good."""
    from safetensors.numpy import save

    kind = _kind_of(name, source)
    options = _kind(kind).copy_in(source, folder, progress) if source else {}
    definition = _define(name, kind, options, folder)
    constants_hash = None
    if definition.projected:
        constants = save(dict(_constants(kind, definition, progress)))
        write_atomically(folder / CONSTANTS_FILE, constants)
        constants_hash = file_hash(folder / CONSTANTS_FILE)
    width = definition.bits // 8 if definition.bits else options["features"]
    record = Record(name, kind, options, definition.key, constants_hash, definition.bits, width)
    record.write(folder)
    return View(folder, record, definition)


def load_view(folder: Path) -> View:
    try:
        record = Record(**json.loads((folder / RECORD_FILE).read_bytes()))
        return View(folder, record, _define(record.name, record.kind, record.options, folder))
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise WhyalikeError(f"the view in {folder} is damaged: {error}") from error


def built_in(name: str) -> Definition:
    if name not in BUILT_IN:
        raise WhyalikeError(
            f"unknown view {name!r}: name one of {', '.join(BUILT_IN)}, or give NAME=SOURCE"
        )
    return BUILT_IN[name]


def _kind_of(name: str, source: str | None) -> str:
    if name == "fused":
        raise WhyalikeError("a view cannot be named 'fused': that is the lane of the mix")
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise WhyalikeError(f"{name!r} cannot name a view: use up to 40 letters, digits, . - and _")
    if not source:
        built_in(name)
        return name
    return _KINDS_BY_PREFIX.get(source[: source.find(":") + 1], "trained")


def _kind(kind: str) -> Kind:
    """Imported on use, as most libraries have none of them."""
    if kind == "trained":
        from .trained import TRAINED

        return TRAINED
    from .backbone import BACKBONE
    from .forest import FOREST

    return {"backbone": BACKBONE, "forest": FOREST}[kind]


def _define(name: str, kind: str, options: Options, folder: Path) -> Definition:
    return BUILT_IN[kind] if kind in BUILT_IN else _kind(kind).define(name, options, folder)


def _constants(kind: str, definition: Definition, progress: OnProgress) -> Constants:
    from safetensors.numpy import load

    assert definition.bits
    if kind in BUILT_IN:
        return with_projection(load(constants_file(kind).read_bytes()), definition.bits)
    assert definition.network
    graph_of(definition.network).ensure(progress)
    features = OnnxRunner(definition.network)(
        np.full((1, *definition.network.shape), 128, np.uint8)
    )
    if not np.isfinite(features).all():
        raise WhyalikeError(f"the weights of {definition.network.name} give no finite features")
    return {"flips": sign_flips(features.shape[1], definition.bits)}
