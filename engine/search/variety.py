"""Thinning out near-repeats, such as further shots of a scene that a lane has shown already."""

from collections.abc import Collection, Mapping

import numpy as np

from ..lanes import COLOUR_LANE, CONTENT_LANE, Lane
from ..runtime.arrays import Codes, Floats, Ids, Mask
from .distances import hamming
from .snapshot import Snapshot

# Shots of one scene share their subject and their colours. Two things of a kind seldom share both.
_SHARES = {CONTENT_LANE: 0.7, COLOUR_LANE: 0.3}
_REPEAT = 0.29
_BYTES = 256  # Of a code. Any of its bits are as good as any others.
_REACH = 2000  # How many places further on a picture's repeats are looked for.


def depth_for(top: int) -> int:
    """How many candidates to thin out, so that `top` are left as a rule."""
    return min(8 * top + 200, top + _REACH)


def varied(
    positions: Ids, top: int, snapshot: Snapshot, lanes: Mapping[str, Lane], own: Collection[int]
) -> Ids:
    """The places, in `positions`, of the first `top` that repeat no earlier one.

    The query's `own` files push nothing out.
    """
    rows = snapshot.rows[positions]
    shares = {name: share for name, share in _SHARES.items() if name in lanes}
    shares = shares or {name: 1 for name, lane in lanes.items() if lane.bits}
    codes = {name: _codes(lanes[name], snapshot, rows) for name in shares}
    is_left, kept = np.ones(len(rows), bool), []
    for place in range(len(rows)):
        if not is_left[place]:
            continue
        kept.append(place)
        if len(kept) == top:
            break
        if shares and snapshot.files[positions[place]] not in own:
            later = slice(place, place + _REACH)
            apart = sum(share * _from_first(codes[name], later) for name, share in shares.items())
            is_left[later] &= apart >= _REPEAT * sum(shares.values())
    return np.array(kept, np.int64)


def _codes(lane: Lane, snapshot: Snapshot, rows: Ids) -> list[tuple[Mask, Codes]]:
    held = [snapshot.held_codes(one.name, rows) for one in lane.own if one.name in snapshot.blocks]
    return [(has, np.ascontiguousarray(codes[:, :_BYTES])) for has, codes in held]


def _from_first(generations: list[tuple[Mask, Codes]], part: slice) -> Floats | float:
    """By the newest encoding that each pair has. Without one, they are far apart."""
    apart: Floats | float = 1.0
    for has, codes in generations:
        counts = hamming(codes[part], codes[part][:1])[0]
        apart = np.where(has[part] & has[part][0], counts / (8 * codes.shape[1]), apart)
    return apart
