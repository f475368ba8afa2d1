"""The measurements on two pictures, in plain words. Each clause rests on one of them."""

import cmath
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...encodings import colours, inputs
from ...encodings.definition import Colour
from ...search.geometry import Match
from ...search.verdicts import CLOSE
from .explanation import Likeness, SharedColour
from .look import Look

_Shares = defaultdict[str, float]  # Of a picture, by the names of its colours.
_SAME = "The same place or object"
_NO_COLOURS = "they have hardly a colour in common"
_DULLNESS = {"black": 0.4, "white": 0.4, "grey": 0.3, "brown": 0.5}
_SUBJECTS = {
    "very alike": "Very similar subjects",
    "alike": "Similar subjects",
    "a little alike": "Loosely related subjects",
    "not alike": "Different subjects",
}
# Where each name's hues end, in degrees of Oklab.
_HUES = {8: "pink", 38: "red", 72: "orange", 112: "yellow", 170: "green", 215: "teal"}
_HUES |= {287: "blue", 335: "purple", 360: "pink"}


def sentence(
    views: Mapping[str, Likeness],
    is_same: bool,
    found: Match | None,
    palette: Sequence[SharedColour],
    a: Look,
    b: Look,
) -> str:
    if all(np.bitwise_count(a.codes[lane] ^ b.codes[lane]).mean() < 0.4 for lane in a.codes):
        return "The same picture, or very nearly."
    start = _SAME if is_same else _SUBJECTS[views["rgb"].verdict]
    start = ", ".join(filter(None, [start, found and _point_of_view(found, a, b)]))
    shares = _Shares(float), _Shares(float)
    for one in palette:
        for side, share in zip(shares, one.shares, strict=True):
            side[colour_name(one.colour)] += share
    common = _common_names(palette, *shares)
    colour = _shared_colours(common, *shares, views["colour"].closeness)
    form = None if is_same else _shared_form(views, a, b)
    clauses = [(", but " if colour == _NO_COLOURS else ", and ").join(filter(None, (colour, form)))]
    differences = [
        _other_colour(common, *shares, a, b),
        _other_light(a, b),
        _other_detail(views, a, b),
    ]
    if named := list(filter(None, differences))[:2]:
        if named[0].startswith("is "):
            named[1:] = [later.removeprefix("is ") for later in named[1:]]
        clauses.append(f"the second {' and '.join(named)}")
    rest = "; ".join(filter(None, clauses))
    return f"{start}. {rest[0].upper()}{rest[1:]}." if rest else f"{start}."


def _point_of_view(found: Match, a: Look, b: Look) -> str:
    sides = [math.sqrt(look.points.grey.size) for look in (a, b)]
    zoom, degrees = (
        abs(found.zoom) * sides[0] / sides[1],
        abs(math.degrees(cmath.phase(found.zoom))),
    )
    ways = ["seen closer"] * (zoom > 1.2) + ["seen from farther away"] * (zoom < 1 / 1.2)
    if degrees > 15:
        ways.append("upside down" if degrees > 150 else "turned" if degrees > 60 else "tilted")
    return " and ".join(ways)


def _common_names(palette: Sequence[SharedColour], first: _Shares, second: _Shares) -> list[str]:
    """Up to two. A little red is worth more words than as much grey."""
    names = dict.fromkeys(colour_name(one.colour) for one in palette if one.is_common)
    worth = {name: min(first[name], second[name]) * _DULLNESS.get(name, 1) for name in names}
    return [
        name for name in sorted(worth, key=lambda name: -worth[name])[:2] if worth[name] >= 0.08
    ]


def _shared_colours(
    names: Sequence[str], first: _Shares, second: _Shares, closeness: float
) -> str | None:
    if not names:
        shared = sum(min(first[name], second[name]) for name in first)
        return _NO_COLOURS if shared < 0.15 and closeness < CLOSE else None
    is_most = all(sum(side[name] for name in names) > 0.55 for side in (first, second))
    return f"both {'are mostly' if is_most and closeness > 0.25 else 'have'} {' and '.join(names)}"


def _shared_form(views: Mapping[str, Likeness], a: Look, b: Look) -> str | None:
    def spread(look: Look) -> float:
        return float(inputs.resized(inputs.intensity(look.pixels), 8, 8).std())

    # Two evenly lit pictures are close in Intensity too, though neither has a layout to speak of.
    light = "their light falls alike" if min(spread(a), spread(b)) > 20 else "their tones are alike"
    forms = {"intensity": light, "edges": "their patterns match"}
    best = max(forms, key=lambda lane: views[lane].closeness)
    return forms[best] if views[best].closeness >= CLOSE else None


def _other_colour(
    common: Sequence[str], first: _Shares, second: _Shares, a: Look, b: Look
) -> str | None:
    """Black, white and grey are left to the clause about light."""
    tints = [np.percentile(np.ptp(colours.sampled(one.pixels), axis=1), 95) for one in (a, b)]
    if min(tints) < 4 and max(tints) > 15:
        return "is in black and white" if tints[1] < 4 else "is in colour"
    changes = {name: second[name] - first[name] for name in first}
    for name in sorted(changes, key=lambda name: -abs(changes[name]) - 0.1 * (changes[name] > 0)):
        if abs(changes[name]) >= 0.15 and name not in ("black", "white", "grey", *common):
            return f"has {'more' if changes[name] > 0 else 'less'} {name}"
    return None


def _other_light(a: Look, b: Look) -> str | None:
    change = (inputs.intensity(b.pixels).mean() - inputs.intensity(a.pixels).mean()) / 255
    if abs(change) < 0.08:
        return None
    return f"is {'much ' * (abs(change) > 0.25).item()}{'lighter' if change > 0 else 'darker'}"


def _other_detail(views: Mapping[str, Likeness], a: Look, b: Look) -> str | None:
    first, second = (inputs.gradient(inputs.folded(look.pixels, 128)).mean() + 5 for look in (a, b))
    if views["edges"].closeness >= CLOSE or 1 / 1.6 < second / first < 1.6:
        return None
    return "is busier" if second > first else "is plainer"


def colour_name(colour: Colour) -> str:
    lightness, red, yellow = colours.oklab(np.array(colour, np.uint8)).tolist()
    chroma, degrees = math.hypot(red, yellow), math.degrees(math.atan2(yellow, red)) % 360
    if chroma < 0.022 or (lightness < 0.3 and chroma < 0.04):
        return "black" if lightness < 0.34 else "white" if lightness > 0.86 else "grey"
    hue = next(name for end, name in _HUES.items() if degrees <= end)
    if hue == "teal" and lightness > 0.8 and degrees > 190:
        return "blue"  # A pale sky.
    if hue == "yellow" and degrees > 98 and lightness < 0.78:
        return "olive"
    if hue in ("orange", "yellow") or (hue == "red" and chroma < 0.075):
        if lightness < 0.58:
            return "brown"
        if hue != "red" and chroma < 0.095:
            return "cream" if lightness > 0.88 else "sand"
    if hue == "red" and (lightness > 0.72 or chroma < 0.075):
        return "pink"
    return "purple" if hue == "pink" and lightness < 0.5 else hue
