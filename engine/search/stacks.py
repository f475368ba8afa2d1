"""Fold a lane: bursts, RAW+JPEG pairs, Live Photos and copies each become one stack."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..media.kinds import RAW_SUFFIXES, suffix
from .groups import Groups
from .ranking import Hit
from .signatures import Signatures, signatures

if TYPE_CHECKING:
    from ..library import Library

_LIVE_PHOTO_S = 6
_BURST_GAP_S = 2
_BURST_DISTANCE = 0.36  # Two subjects shot in quick succession are no burst.
_COPY_DISTANCE = 0.16  # Tight, since each new pair under it costs a look at two thumbnails.
_COPY_WINDOW = 256  # How far up the lane a copy is looked for.

_Pairs = Iterator[tuple[int, int]]  # Places in the lane.


def fold(library: "Library", hits: Sequence[Hit]) -> list[list[Hit]]:
    """Stacks in the order of their best hits, each in lane order."""
    groups = Groups()
    for pair in (*_same_files(hits), *_companions(hits)):
        groups.join(*pair)
    places = [place for place, hit in enumerate(hits) if hit.duration is None]
    pictures = [hits[place] for place in places]
    rows = np.array([hit.row for hit in pictures], np.int64)
    signed = signatures(library.views, library.snapshot(), rows) if len(rows) > 1 else None
    if signed is not None:
        codes = signed.view(np.uint8)
        for a, b in _bursts(pictures):
            if np.bitwise_count(codes[a] ^ codes[b]).mean() / 8 < _BURST_DISTANCE:
                groups.join(places[a], places[b])
        for a, b in _likely_copies(signed):
            if not groups.are_joined(places[a], places[b]) and _are_copies(
                library, pictures[a], pictures[b]
            ):
                groups.join(places[a], places[b])
    stacks = defaultdict(list)
    for place, hit in enumerate(hits):
        stacks[groups.leader(place)].append(hit)
    return list(stacks.values())


def _same_files(hits: Sequence[Hit]) -> _Pairs:
    first_with: dict[bytes, int] = {}
    for place, hit in enumerate(hits):
        if first_with.setdefault(hit.fingerprint, place) != place:
            yield first_with[hit.fingerprint], place


def _companions(hits: Sequence[Hit]) -> _Pairs:
    """What one press of the shutter wrote under one name."""
    namesakes = defaultdict(list)
    for place, hit in enumerate(hits):
        folder, _, name = hit.path.rpartition(os.sep)
        stem = name.rpartition(".")[0].casefold()
        namesakes[stem, folder].append(place)
        if hit.taken is not None:  # Some people keep RAW files in a folder of their own.
            namesakes[stem, str(int(hit.taken))].append(place)
    for places in namesakes.values():
        if len(places) > 1:
            extras = [place for place in places if _is_extra(hits[place])]
            stills = [p for p in places if hits[p].duration is None]
            yield from ((extra, still) for extra in extras for still in stills)


def _is_extra(hit: Hit) -> bool:
    if hit.duration is None:
        return suffix(hit.path) in RAW_SUFFIXES
    return hit.duration <= _LIVE_PHOTO_S


def _bursts(pictures: Sequence[Hit]) -> _Pairs:
    shots = sorted(
        (hit.path.rpartition(os.sep)[0], hit.taken, place)
        for place, hit in enumerate(pictures)
        if hit.taken is not None
    )
    for (folder, taken, place), (next_folder, next_taken, next_place) in pairwise(shots):
        if folder == next_folder and next_taken - taken <= _BURST_GAP_S:
            yield place, next_place


def _likely_copies(signed: Signatures) -> _Pairs:
    """Each picture with the nearest of those above it, where that is very near."""
    for start in range(0, len(signed), _COPY_WINDOW):
        first = max(0, start - _COPY_WINDOW)
        words = signed[first : start + _COPY_WINDOW].T
        below = words[:, start - first :]
        apart = np.zeros((below.shape[1], words.shape[1]), np.uint16)
        for word, others in zip(below, np.ascontiguousarray(words), strict=True):
            apart += np.bitwise_count(word[:, None] ^ others)
        apart[~np.tri(*apart.shape, start - first - 1, dtype=bool)] = np.iinfo(np.uint16).max
        for row in np.flatnonzero(apart.min(axis=1) < _COPY_DISTANCE * 64 * len(words)):
            yield first + int(apart[row].argmin()), start + int(row)


_verdicts: dict[frozenset[bytes], bool] = {}  # By fingerprints: a slider asks again and again.
_MAX_VERDICTS = 50_000


def _are_copies(library: "Library", first: Hit, second: Hit) -> bool:
    key = frozenset((first.fingerprint, second.fingerprint))
    verdict = _verdicts.get(key)
    if verdict is None:
        from .duplicates.copies import are_different_shots, is_copy

        if are_different_shots(first, second):
            verdict = False
        else:
            thumbnails = library.thumbnails([first.row, second.row]).values()
            verdict = len(thumbnails) == 2 and is_copy(*thumbnails)
        if len(_verdicts) >= _MAX_VERDICTS:
            _verdicts.clear()
        _verdicts[key] = verdict
    return verdict
