"""Encodings made from a source that the user names: a training, a backbone or an edge model."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...runtime.errors import WhyalikeError
from ...runtime.progress import OnProgress
from ..definition import Definition

Options = dict[str, Any]  # Plain JSON values, kept in the encoding's record.


@dataclass(frozen=True)
class Kind:
    """What each kind of source must provide."""

    # (the user's source, the encoding's folder, progress): checks the source and copies it in.
    copy_in: Callable[[str, Path, OnProgress], Options]
    # (the lane's name, the options, the folder): quick, and imports nothing heavy.
    define: Callable[[str, Options, Path], Definition]


def existing_file(text: str) -> Path:
    path = Path(text).expanduser()
    if not path.is_file():
        raise WhyalikeError(f"there is no file {text}")
    return path
