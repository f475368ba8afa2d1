"""Adds a view to a library's folder, and reads it back."""

import json
import re
from pathlib import Path
from typing import Any

from ..disk import write_atomically
from ..errors import WhyalikeError
from ..networks.spec import file_hash
from ..progress import OnProgress, ignore_progress
from .coder import with_projection
from .defaults import DEFAULTS
from .definition import Definition, constants_file
from .view import CONSTANTS_FILE, RECORD_FILE, Record, View

BUILT_IN = DEFAULTS


def install_view(
    name: str, source: str | None, folder: Path, progress: OnProgress = ignore_progress
) -> View:
    """Write into the empty `folder` all that defines the view for good."""
    from safetensors.numpy import load, save

    if not re.fullmatch(r"\w[\w-]{0,39}", name) or name == "fused":
        raise WhyalikeError(f"{name!r} cannot name a view")
    if source is not None or name not in BUILT_IN:
        raise WhyalikeError(f"unknown view {name!r}: the built-in ones are {', '.join(BUILT_IN)}")
    definition = BUILT_IN[name]
    assert definition.bits
    constants = with_projection(load(constants_file(name).read_bytes()), definition.bits)
    write_atomically(folder / CONSTANTS_FILE, save(dict(constants)))
    digest = file_hash(folder / CONSTANTS_FILE)
    bits = definition.bits
    Record(name, name, {}, definition.key, digest, bits, bits // 8).write(folder)
    return load_view(folder)


def load_view(folder: Path) -> View:
    try:
        record = Record(**json.loads((folder / RECORD_FILE).read_bytes()))
        return View(folder, record, _define(record.kind, record.options, folder))
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise WhyalikeError(f"the view in {folder} is damaged: {error}") from error


def _define(kind: str, options: dict[str, Any], folder: Path) -> Definition:
    return BUILT_IN[kind]
