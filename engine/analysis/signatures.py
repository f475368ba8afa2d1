"""One short code for a whole picture, taken from its views' codes, for comparing many with many."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..lanes import DEFAULT_LANES, Lane
from ..runtime.arrays import Ids
from ..search.snapshot import Snapshot

Signatures = NDArray[np.uint64]  # (pictures, words)

_WORDS = 16


def signature_views(views: Mapping[str, Lane]) -> list[str]:
    """The encodings of the default lanes, or without those of the lanes that have bit codes."""
    names = [name for name, view in views.items() if view.bits]
    names = [name for name in names if name in DEFAULT_LANES] or names
    return [encoding.name for name in names for encoding in views[name].own]


def signatures(views: Mapping[str, Lane], snapshot: Snapshot, rows: Ids) -> Signatures | None:
    """Words from each view in turn, so that the first few stand for them all.

    Any bits of a code are as good as any others. None where no such view covers all of `rows`.
    """
    words = []
    for name in signature_views(views):
        with suppress(KeyError):
            words.append(snapshot.codes(name, rows).view(np.uint64)[:, :_WORDS].copy())
    turns = [each[:, n] for n in range(_WORDS) for each in words if n < each.shape[1]]
    return np.stack(turns[:_WORDS], axis=1) if turns else None
