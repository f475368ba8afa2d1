"""One short code for a whole picture, taken from its views' codes, for comparing many with many."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ids
from ..views import DEFAULT_VIEWS, View
from .snapshot import Snapshot

Signatures = NDArray[np.uint64]  # (pictures, words)

_WORDS = 16


def signatures(views: Mapping[str, View], snapshot: Snapshot, rows: Ids) -> Signatures | None:
    """Words from each bit view in turn, so that the first few stand for them all.

    Any bits of a code are as good as any others. None where no such view covers all of `rows`.
    """
    names = [name for name, view in views.items() if view.bits]
    defaults = [name for name in names if name in DEFAULT_VIEWS]
    for choice in (defaults, names):
        words = []
        for name in choice:
            with suppress(KeyError):
                words.append(snapshot.codes(name, rows).view(np.uint64)[:, :_WORDS].copy())
        if words:
            turns = [each[:, n] for n in range(_WORDS) for each in words if n < each.shape[1]]
            return np.stack(turns[:_WORDS], axis=1)
    return None
