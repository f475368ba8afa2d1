"""From a Query to codes for each view, and from those to one distance a row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..encodings import View
from ..runtime.arrays import Codes, Floats
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress
from . import query_worker
from .distances import Distances, scan, stretch
from .fusion import Weights, check_views
from .query import Example, Query, as_example
from .reader import ExampleReader
from .snapshot import Snapshot

_REPULSION = 2  # How far back a row goes for being nearer to an unlike than to the likes.


class Probe(NamedTuple):
    codes: Codes
    # Words and palettes are blurred over several codes, all of which count. Otherwise the codes
    # are a clip's frames, and the nearest counts.
    blurred: bool = False


@dataclass
class Question:
    """A query as codes."""

    like: dict[str, list[Probe]] = field(default_factory=dict)
    unlike: dict[str, list[Probe]] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # Views that the query addresses by name.
    own_files: set[int] = field(default_factory=set)
    by_votes: bool = False

    def is_plain(self, view: str) -> bool:
        like = self.like[view]
        return len(like) == 1 and not like[0].blurred and view not in self.unlike

    def default_weights(self, weights: Weights) -> dict[str, float]:
        """A view that weighs nothing counts once it is named, or where no other one can."""
        total = sum(abs(weights[view]) for view in self.like)
        counted = self.named if total else self.like
        return {**weights, **{view: total or 1 for view in counted if not weights[view]}}

    def distances(self, view: str, snapshot: Snapshot) -> Distances:
        def scanned(probe: Probe) -> Distances:
            return scan(snapshot.blocks.get(view, []), len(snapshot.rows), probe.codes)

        def values(probe: Probe) -> Floats:
            each = scanned(probe).values()
            if probe.blurred:
                return stretch(each.mean(axis=0, keepdims=True))
            return np.asarray(each.min(axis=0, keepdims=True))

        likes = self.like[view]
        if self.by_votes or (self.is_plain(view) and len(likes[0].codes) == 1):
            return scanned(likes[0])
        mean = sum(map(values, likes[1:]), values(likes[0])) / np.float32(len(likes))
        nearest_unlike = mean
        for probe in self.unlike.get(view, []):
            nearest_unlike = np.minimum(nearest_unlike, values(probe))
        return Distances.of(np.minimum(mean + _REPULSION * (mean - nearest_unlike), 1))


def ask(
    query: Query,
    views: Mapping[str, View],
    reader: ExampleReader,
    snapshot: Callable[[], Snapshot],
    progress: OnProgress,
) -> Question:
    check_views(query.for_view, views)
    question = Question()
    named: dict[str, list[Probe]] = {}

    def add(probes: dict[str, list[Probe]], example: Example, names: Sequence[str]) -> int | None:
        encoded = reader.encode(example, [views[name] for name in names], snapshot, progress)
        for name, codes in encoded.codes.items():
            probes.setdefault(name, []).append(Probe(codes))
        return encoded.file

    if query.text and query.text.strip():
        view = _taker(views, "words", "text", lambda view: view.takes_words)
        codes = reader.encode_with(query_worker.encode_words, query.text.strip(), view, progress)
        named[view.name] = [Probe(codes, blurred=True)]
    if colours := query.colours():
        view = _taker(views, "a palette", "colour", lambda view: view.takes_palette)
        codes = reader.encode_with(query_worker.encode_palette, colours, view, progress)
        named[view.name] = [Probe(codes, blurred=True)]
    own = [add(named, as_example(example), [name]) for name, example in query.for_view.items()]
    likes = [as_example(example) for example in query.like]
    rest = [name for name in views if name not in named]
    own += [add(question.like, example, rest) for example in likes]
    probes = question.like | named
    if not probes:
        raise WhyalikeError("Give a picture, words or a palette to search by.")
    question.like = {name: probes[name] for name in views if name in probes}
    for example in query.unlike:
        add(question.unlike, as_example(example), list(question.like))
    question.named = set(named)
    question.own_files = {file for file in own if file is not None}
    alone = len(likes) == 1 and not named and not query.unlike
    question.by_votes = alone and query_worker.is_clip(likes[0])
    return question


def _taker(views: Mapping[str, View], what: str, name: str, takes: Callable[[View], bool]) -> View:
    for view in views.values():
        if takes(view):
            return view
    raise WhyalikeError(
        f"Searching by {what} needs the {name} view: add it with `whyalike index --view {name}`."
    )
