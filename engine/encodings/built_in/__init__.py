"""The encodings that come with whyalike. Each file here defines one, named ENCODING."""

import pkgutil
from functools import cache
from importlib import import_module

from ...runtime.errors import WhyalikeError
from ..definition import Definition


@cache
def built_in() -> dict[str, Definition]:
    """By name, each lane's oldest first."""
    modules = pkgutil.iter_modules(__path__, f"{__name__}.")
    definitions = [import_module(module.name).ENCODING for module in modules]
    return {one.name: one for one in sorted(definitions, key=lambda one: one.generation)}


def newest(lane: str) -> Definition:
    by_lane = {definition.lane: definition for definition in built_in().values()}
    if lane not in by_lane:
        raise WhyalikeError(
            f"unknown view {lane!r}: name one of {', '.join(by_lane)}, or give NAME=SOURCE"
        )
    return by_lane[lane]
