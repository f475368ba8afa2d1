"""Turning a script's wrong argument into one line that names it."""

import os
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from .errors import WhyalikeError


def expect(value: object, kind: Any, rule: str) -> None:
    """`kind` is what `isinstance` takes, and `rule` says the same in words."""
    if not isinstance(value, kind):
        raise WhyalikeError(f"{rule}, not {value!r}.")


def several(value: object, kind: Any, rule: str) -> tuple[Any, ...]:
    """One alone counts as a list of one, so that a path is not taken for its letters."""
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    values = tuple(value) if is_many else (value,)  # type: ignore[arg-type]
    for one in values:
        expect(one, kind, rule)
    return values


def check_count(value: object, what: str) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise WhyalikeError(f"{what} must be 1 or more, not {value!r}.")


def check_path(path: object) -> None:
    """An empty one, as from a shell variable that is not set, would mean the working directory."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or not name or "\0" in name:
        raise WhyalikeError(f"{path!r} is not a path.")


def several_paths(value: object) -> tuple[Any, ...]:
    paths = several(value, object, "")
    for path in paths:
        check_path(path)
    return paths
