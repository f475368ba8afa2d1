"""From a Query to codes for each lane, and from those to one distance a row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..encodings.definition import Scale
from ..lanes import CONTENT_LANE, NAMED_SHARE, PALETTE_SHARE, Lane, check_lanes
from ..runtime.arrays import Codes, Floats
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress
from .confirming import Sight
from .distances import Distances, scan, stretched
from .fusion import HalfDone, lane_distances, lane_scale
from .query import Example, Query, as_example
from .reader import ExampleReader
from .snapshot import Snapshot

_REPULSION = 2  # How far back a row goes for being nearer to an unlike than to the likes.


@dataclass
class Probe:
    """One picture, clip, palette or text, as codes."""

    codes: dict[str, Codes]  # By encoding.
    # Words and palettes are blurred over several codes, all of which count. Otherwise the codes
    # are a clip's frames, and the nearest counts.
    blurred: bool = False
    sight: Sight | None = None
    _scans: dict[str, Distances] = field(default_factory=dict)  # Two lanes may read one encoding.
    _scales: dict[str, Scale] = field(default_factory=dict)

    @property
    def frames(self) -> int:
        return max(map(len, self.codes.values()), default=1)

    def distances(self, lane: Lane, snapshot: Snapshot) -> Distances:
        encodings = {one.name: one.definition for one in lane.encodings if one.name in self.codes}
        if not encodings:
            return Distances.of(np.full((self.frames, len(snapshot.rows)), np.nan, np.float32))
        for name in encodings.keys() - self._scans.keys():
            found = scan(snapshot.blocks.get(name, []), len(snapshot.rows), self.codes[name])
            scale = encodings[name].scale
            if self.blurred:
                mean = found.values().mean(axis=0)
                found = Distances.of(stretched(mean, like=mean)[None])
                asked = np.array(encodings[name].asked_scale, np.float32)
                scale = Scale(*stretched(asked, like=mean).tolist())
            self._scans[name], self._scales[name] = found, scale
        return lane_distances(lane, self._scans)

    def scale(self, lane: Lane) -> Scale:
        """Of the `distances` that it has given for the lane."""
        return lane_scale(lane, self._scales)


@dataclass
class Question:
    """A query as codes."""

    like: dict[str, list[Probe]] = field(default_factory=dict)  # By lane.
    unlike: list[Probe] = field(default_factory=list)
    named: dict[str, float] = field(default_factory=dict)  # Lanes asked by name, with their shares.
    own_files: set[int] = field(default_factory=set)
    by_votes: bool = False

    @property
    def sights(self) -> list[Sight]:
        """The pictures that Content is asked about. "Less like this" may mean the same place."""
        if self.unlike:
            return []
        return [probe.sight for probe in self.like.get(CONTENT_LANE, []) if probe.sight]

    def distances(self, lane: Lane, snapshot: Snapshot) -> Distances:
        def nearest(probe: Probe) -> Floats:
            return np.asarray(probe.distances(lane, snapshot).values().min(axis=0, keepdims=True))

        likes = self.like[lane.name]
        is_plain = len(likes) == 1 and not likes[0].blurred and not self.unlike
        if self.by_votes or (is_plain and likes[0].frames == 1):
            return likes[0].distances(lane, snapshot)
        mean = sum(map(nearest, likes[1:]), nearest(likes[0])) / np.float32(len(likes))
        nearest_unlike = mean
        for probe in self.unlike:
            nearest_unlike = np.fmin(nearest_unlike, nearest(probe))
        return Distances.of(np.minimum(mean + _REPULSION * (mean - nearest_unlike), 1))

    def half_done(self, lane: Lane, distances: Distances, snapshot: Snapshot) -> HalfDone | None:
        """None where the lane's best encoding that any row has is on all, or is the only one."""
        present = [one for one in lane.encodings if one.name in snapshot.blocks]
        if len(present) < 2 or not distances.complete:
            return None
        *others, best = present
        lacking = np.ones(len(snapshot.rows), bool)
        for block in snapshot.blocks[best.name]:
            lacking[block.positions] = False
        if not lacking.any():
            return None
        own, helpers = ([one for one in each if one in others] for each in (lane.own, lane.helpers))
        lesser = Lane(lane.name, own, helpers)
        values = self.distances(lesser, snapshot).values()
        return HalfDone(
            lacking, Distances.of(np.where(np.isnan(values), distances.values(), values))
        )


def encode_query(
    query: Query,
    lanes: Mapping[str, Lane],
    reader: ExampleReader,
    snapshot: Snapshot,
    progress: OnProgress,
) -> Question:
    check_lanes(query.for_view, lanes)
    has_more = query.unlike or query.for_view or query.palette or query.text
    if query.inside and (len(query.like) != 1 or has_more):
        raise WhyalikeError("Looking inside pictures takes one picture, and nothing else.")
    question = Question()

    def encode(example: Example, names: Sequence[str], is_liked: bool = True) -> Probe:
        encoded = reader.encode(example, [lanes[name] for name in names], snapshot, progress)
        if is_liked and encoded.file is not None:
            question.own_files.add(encoded.file)
        return Probe(encoded.codes, sight=encoded.sight)

    def name(lane: str, probe: Probe, share: float) -> None:
        question.like.setdefault(lane, []).append(probe)
        question.named[lane] = max(share, question.named.get(lane, 0))

    if query.text and query.text.strip():
        lane = _taker(lanes, "words", "the deep pass", "--deep", lambda lane: lane.takes_words)
        codes = reader.encode_words(query.text.strip(), lane, snapshot, progress)
        name(lane.name, Probe(codes, blurred=True), NAMED_SHARE)
    if colours := query.colours():
        needed = "the colour view", "--view colour"
        lane = _taker(lanes, "a palette", *needed, lambda lane: lane.takes_palette)
        name(
            lane.name,
            Probe(reader.encode_palette(colours, lane, snapshot), blurred=True),
            PALETTE_SHARE,
        )
    for view, example in query.for_view.items():
        name(view, encode(as_example(example), [view]), NAMED_SHARE)
    likes = [as_example(example) for example in query.like]
    rest = [lane for lane in lanes if lane not in question.named]
    if probes := [encode(example, rest) for example in likes]:
        question.like |= dict.fromkeys(rest, probes)
    if not question.like:
        raise WhyalikeError("Give a picture, words or a palette to search by.")
    question.like = {lane: question.like[lane] for lane in lanes if lane in question.like}
    question.unlike = [encode(as_example(one), list(question.like), False) for one in query.unlike]
    alone = len(likes) == 1 and not question.named and not query.unlike
    question.by_votes = alone and probes[0].sight is None  # A whole clip.
    return question


def _taker(
    lanes: Mapping[str, Lane], what: str, needed: str, option: str, takes: Callable[[Lane], bool]
) -> Lane:
    for lane in lanes.values():
        if takes(lane):
            return lane
    raise WhyalikeError(f"Searching by {what} needs {needed}: run `whyalike index {option}`.")
