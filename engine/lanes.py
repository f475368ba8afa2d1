"""Lanes, which the command line and Python call views; their weights; and named mixes of them.

A lane is what the user knows, for good. The encodings behind it can be replaced.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from .encodings.definition import Definition
from .encodings.encoding import Encoding
from .runtime.arguments import expect
from .runtime.errors import WhyalikeError
from .store.catalogue import Catalogue

Weights = Mapping[str, float]

DEFAULT_WEIGHTS = {"rgb": 0.86, "colour": 0.04, "intensity": 0.02, "edges": 0.08}
DEFAULT_LANES = tuple(DEFAULT_WEIGHTS)
FUSED = "fused"  # No view can have this name.
CONTENT_LANE, COLOUR_LANE = "rgb", "colour"
DEEP_LANE = "text"  # Having it is what lets a library have the deep pass.
REGIONS_LANE = "text.regions"  # It comes with that one, and has no slider.

BUILT_IN_PRESETS: dict[str, dict[str, float]] = {
    "Balanced": DEFAULT_WEIGHTS,
    "Best match": {"text": 0.1, "rgb": 0.78, "colour": 0.04, "edges": 0.08},
    "Same subject": {"rgb": 1.0},
    "Same colours": {"colour": 0.9, "rgb": 0.1},
    "Same layout": {"intensity": 0.85, "edges": 0.15},
    "Same pattern": {"edges": 0.9, "rgb": 0.1},
    "Same pattern, another colour": {"edges": 0.8, "colour": -0.2},
    "Same thing in another colour": {"rgb": 0.7, "edges": 0.1, "colour": -0.2},
}

# The least share of the mix for a lane that a query names by words or by a picture of its own,
NAMED_SHARE = 1 / 2
PALETTE_SHARE = 1 / 3  # and by a palette. With more, "this shirt, in blue" finds blue socks.


@dataclass(frozen=True)
class Lane:
    name: str
    own: Sequence[Encoding]  # Oldest first. An older one stays until no picture needs it.
    helpers: Sequence[Encoding] = ()  # Other lanes' encodings that strengthen it, likewise.

    @property
    def current(self) -> Encoding:
        return self.own[-1]

    @property
    def encodings(self) -> list[Encoding]:
        return [*self.own, *self.helpers]

    @property
    def definition(self) -> Definition:
        return self.current.definition

    @property
    def label(self) -> str:
        return self.definition.label

    @property
    def bits(self) -> int | None:
        """All that a picture has for this lane. None for float codes."""
        own = self.current.record.bits
        newest = {helper.record.name: helper.record.bits or 0 for helper in self.helpers}
        return own and own + sum(newest.values())

    @property
    def takes_words(self) -> bool:
        return self.definition.word_features is not None

    @property
    def takes_palette(self) -> bool:
        return self.definition.palette_features is not None


def lanes_of(encodings: Sequence[Encoding]) -> dict[str, Lane]:
    """`encodings` come in the order of their lanes, each lane's oldest first."""
    own: dict[str, list[Encoding]] = {}
    for encoding in encodings:
        own.setdefault(encoding.record.name, []).append(encoding)
    return {
        name: Lane(name, each, [one for one in encodings if name in one.definition.strengthens])
        if each[-1].record.bits
        else Lane(name, each)
        for name, each in own.items()
    }


def check_lanes(names: Collection[str], lanes: Collection[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name not in lanes:
            raise WhyalikeError(f"Unknown view {name!r}: this library has {', '.join(lanes)}.")


def check_weights(weights: Weights, lanes: Collection[str]) -> None:
    expect(weights, Mapping, "Weights are a dictionary of numbers by view")
    check_lanes(weights, lanes)


def rescale(weights: Weights, lanes: Collection[str]) -> dict[str, float]:
    """One weight for each of `lanes`, their absolute values summing to 1."""
    for name, weight in weights.items():
        if not hasattr(weight, "__float__") or not math.isfinite(weight):
            raise WhyalikeError(f"The weight of {name} must be a finite number, not {weight!r}.")
    # Halving is exact, and keeps the sum of huge weights finite.
    _, exponent = math.frexp(max((abs(weights.get(lane, 0)) for lane in lanes), default=0))
    small = {lane: math.ldexp(weights.get(lane, 0), -exponent) for lane in lanes}
    total = sum(map(abs, small.values()))
    if total == 0:
        raise WhyalikeError(f"All weights are zero: give one of {', '.join(lanes)} a weight.")
    return {lane: weight / total for lane, weight in small.items()}


def lift(weights: Weights, asked: Collection[str], named: Weights) -> dict[str, float]:
    """The weights for a query that speaks to the `asked` lanes, and names some with their shares.

    Someone who types words or picks blue expects to see it at once, wherever that lane's weight
    stood. This is the one rule for that, in the window and out of it.
    """
    others = sum(abs(weights.get(lane, 0)) for lane in asked if lane not in named)
    lifted = dict(weights)
    for lane, share in named.items():
        least = share / (1 - share)
        lifted[lane] = max(weights.get(lane, 0), others * least) if others else least
    return lifted


def content_leads(weights: Weights) -> bool:
    """Only then is the user after the same place or object, rather than a colour or a contrast."""
    return min(weights.values()) >= 0 and 0 < weights.get(CONTENT_LANE, 0) == max(weights.values())


def default_weights(catalogue: Catalogue, lanes: Collection[str]) -> dict[str, float]:
    """The library's mix. Where that gives none of its lanes a weight, all are equal."""
    saved = catalogue.setting("weights", DEFAULT_WEIGHTS)
    if not any(saved.get(lane) for lane in lanes):
        saved = dict.fromkeys(lanes, 1)
    return rescale(saved, lanes) if lanes else {}


def presets(catalogue: Catalogue, lanes: Collection[str]) -> dict[str, dict[str, float]]:
    """Those whose lanes the library has, built-in ones first. Each weighs every lane."""
    return {
        name: {lane: weights.get(lane, 0.0) for lane in lanes}
        for name, weights in (BUILT_IN_PRESETS | catalogue.setting("presets", {})).items()
        if all(lane in lanes for lane, weight in weights.items() if weight)
    }


def save_preset(catalogue: Catalogue, name: str, weights: Weights) -> None:
    name = name.strip()
    if not name:
        raise WhyalikeError("A preset needs a name.")
    if name.casefold() in map(str.casefold, BUILT_IN_PRESETS):
        raise WhyalikeError(f"{name!r} is a built-in preset. Choose another name.")
    own = catalogue.setting("presets", {})
    catalogue.save_setting("presets", own | {name: rescale(weights, weights)})


def delete_preset(catalogue: Catalogue, name: str) -> None:
    own = catalogue.setting("presets", {})
    if own.pop(name, None) is None:
        raise WhyalikeError(f"{name!r} is not one of your own presets.")
    catalogue.save_setting("presets", own)
