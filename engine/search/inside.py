"""A search inside pictures, where each hit is a box and the distances are those of the box.

The region codes give candidates and their boxes, whose colours are read from the thumbnails.
Confirming then corrects the boxes by geometry, and lets the content view look at the best ones.
A picture without region codes takes part whole.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..encodings.coder import unit
from ..encodings.encoding import Encoding, runner
from ..encodings.patches import FEATURES, PATCH, PATCHES, in_patches
from ..lanes import COLOUR_LANE, CONTENT_LANE, NAMED_SHARE, PALETTE_SHARE, Weights, content_leads
from ..media.file_types import WHOLE, Box, Region, in_pixels
from ..runtime.arrays import Codes, Floats, Ids, Mask, Pixels
from ..runtime.progress import OnProgress, Progress, ignore_progress
from ..runtime.workers import WorkerProcess
from ..store.records import Coverage
from . import regions
from .confirming import MOST_CANDIDATES
from .distances import Distances, measure
from .fusion import carried_over
from .query import Filter
from .query_worker import threads
from .ranking import Hit, Ranking, Scan
from .selection import smallest
from .snapshot import Snapshot

_QUERY_PATCHES = (16, 36)  # A thing is best asked for at about the size that it has in a photo.
_ROUGH, _BY_REGIONS, _WHOLE = 1500, 256, 48  # How many candidates each step leaves.
_LOOKED_AT = 24
_AT_ONCE = 8
_SHARES = {CONTENT_LANE: NAMED_SHARE, COLOUR_LANE: PALETTE_SHARE}  # Lifted, they weigh two to one.
_COARSE_SIDE = 96


class Asking(NamedTuple):
    """What a search inside needs besides the scan of whole pictures."""

    thumbnail: bytes  # The query's.
    regions: Encoding | None
    thumbnails: Callable[[Sequence[int]], dict[int, bytes]]
    worker: WorkerProcess
    confirming_worker: WorkerProcess


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class InsideRanking(Ranking):
    _whole: Scan
    _asking: Asking
    _boxes: Mapping[int, Box]  # By row.
    _is_confirmed: bool = False

    @property
    def is_reordered(self) -> bool:
        return self._is_confirmed

    @property
    def seen_inside(self) -> Coverage:
        snapshot, encoding = self._whole.snapshot, self._asking.regions
        has = np.zeros(len(snapshot.rows), bool)
        for block in snapshot.blocks.get(encoding.name, []) if encoding else []:
            has[block.positions] = True
        starts = snapshot.file_starts[snapshot.live[snapshot.file_starts]]
        return Coverage(int(has[starts].sum()), len(starts))

    def within(self, within: Filter) -> Ranking:
        """Its candidates were chosen under the old filter, so this searches again."""
        found = search_inside(self._whole, self._whole.masks.allowed(within), self._asking)
        return replace(found, _is_varied=self._is_varied)

    def confirmed(
        self,
        weights: Weights | None = None,
        most: int = MOST_CANDIDATES,
        progress: OnProgress = ignore_progress,
    ) -> Ranking:
        scan, weights = self._scan, self.weights(weights)
        if self._is_confirmed or not content_leads(weights):
            return self
        hits = replace(self, _is_varied=False).fused(weights, MOST_CANDIDATES)
        same = scan.confirmer.finds_inside(
            {hit.row: (hit, self._boxes[hit.row]) for hit in hits}, progress
        )
        boxes = {**self._boxes, **{row: find.box for row, find in same.items()}}
        rows = list(dict.fromkeys([*same, *(hit.row for hit in hits[:_LOOKED_AT])]))
        distances, asking = dict(scan.distances), self._asking
        asking = asking._replace(worker=asking.confirming_worker)
        for lane in distances:
            looked_at = rows if lane == CONTENT_LANE else list(same)
            before = distances[lane].values()
            better = np.full_like(before, np.nan)
            positions = np.searchsorted(scan.snapshot.rows, looked_at)
            encoding = scan.lanes[lane].current
            better[0, positions] = _box_distances(asking, encoding, looked_at, boxes, progress)
            if lane == CONTENT_LANE:
                better = carried_over(0.7 * better + 0.3 * before, before)
                # The very picture that a part was cut from agrees in more points than its like.
                better[0, positions[: len(same)]] /= [1 + one.points / 50 for one in same.values()]
            distances[lane] = Distances.of(np.where(np.isnan(better), before, better))
        return replace(
            self,
            _scan=replace(scan, distances=distances),
            _same=np.searchsorted(scan.snapshot.rows, np.array(list(same), np.int64)),
            _boxes=boxes,
            _is_confirmed=True,
        )

    def _box_of(self, hit: Hit) -> Region:
        return in_pixels(self._boxes[hit.row], hit.width, hit.height)


def describe_inside(seen: Coverage) -> str:
    """What is missed while some files lack region codes."""
    files = f"{seen.total - seen.done:,} files" if seen.done else "Pictures"
    return f"{files} were only compared whole. The deep pass finds small things inside them too."


def search_inside(whole: Scan, allowed: Mask, asking: Asking) -> InsideRanking:
    """`whole` has Content's distances to whole pictures."""
    rows, lanes = whole.snapshot.rows, whole.lanes
    as_whole = np.nan_to_num(whole.distances[CONTENT_LANE].values()[0], nan=1)
    content = np.ones(len(rows), np.float32)
    positions = _best_rows(as_whole, _WHOLE, allowed, whole.snapshot)
    content[positions] = as_whole[positions]
    boxes = dict.fromkeys(rows[positions].tolist(), WHOLE)
    for position, distance, box in _by_regions(whole, allowed, asking):
        if distance < as_whole[position]:
            content[position], boxes[int(rows[position])] = distance, box
    positions = np.searchsorted(rows, list(boxes))
    distances = {CONTENT_LANE: Distances.of(content[None])}
    if COLOUR_LANE in lanes:
        colour = np.ones((1, len(rows)), np.float32)
        found = _box_distances(asking, lanes[COLOUR_LANE].current, list(boxes), boxes)
        colour[0, positions] = np.nan_to_num(found, nan=0.5)
        distances[COLOUR_LANE] = Distances.of(colour)
    is_candidate = np.zeros(len(rows), bool)
    is_candidate[positions] = True
    scan = replace(
        whole,
        distances=distances,
        half_done={},
        named={name: _SHARES[name] for name in distances},
        scales={name: lanes[name].definition.scale for name in distances},
    )
    return InsideRanking(scan, is_candidate, _whole=whole, _asking=asking, _boxes=boxes)


def _best_rows(values: Floats, count: int, allowed: Mask, snapshot: Snapshot) -> Ids:
    """One of each file at most, or a single video's frames could take every place."""
    values = np.where(allowed, values, np.inf)
    starts = snapshot.file_starts
    least = np.repeat(np.minimum.reduceat(values, starts), np.diff(starts, append=len(values)))
    best = np.flatnonzero(allowed & (values == least))
    is_best = np.zeros(len(values), bool)
    is_best[best[np.diff(snapshot.files[best], prepend=-1) != 0]] = True
    return smallest(values, count, is_best)[:count]


def _by_regions(whole: Scan, allowed: Mask, asking: Asking) -> list[tuple[int, float, Box]]:
    """The best rows' positions, each with a distance on Content's scale and a box."""
    snapshot, encoding = whole.snapshot, asking.regions
    if encoding is None or encoding.name not in snapshot.blocks:
        return []
    query, aspect = asking.worker.call(project_patches, asking.thumbnail, encoding)
    rough = regions.rough_distances(snapshot.blocks[encoding.name], len(snapshot.rows), query)
    positions = _best_rows(rough, _ROUGH, allowed & np.isfinite(rough), snapshot)
    codes = snapshot.codes(encoding.name, snapshot.rows[positions])
    likeness = regions.likenesses(codes, query)
    scores = likeness.max(axis=1).mean(axis=1)
    best = {int(snapshot.rows[positions[n]]): n for n in np.argsort(-scores)[:_BY_REGIONS]}
    found = []
    for item in whole.items(best):
        index = best[item.row]
        box = regions.locate(codes[index], likeness[index], (item.height, item.width), aspect)
        found.append(
            (int(positions[index]), float(np.clip(0.53 - 0.45 * scores[index], 0, 1)), box)
        )
    return found


def _box_distances(
    asking: Asking,
    encoding: Encoding,
    rows: Sequence[int],
    boxes: Mapping[int, Box],
    progress: OnProgress = ignore_progress,
) -> Floats:
    """From the query to these rows' boxes. NaN where a thumbnail is missing or damaged."""
    thumbnails, found = asking.thumbnails(rows), [np.zeros(0, np.float32)]
    parts = [(thumbnails.get(row, b""), boxes[row]) for row in rows]
    step = _AT_ONCE if encoding.definition.network else max(len(parts), 1)
    for start in range(0, len(parts), step):
        progress(Progress("Looking inside pictures"))
        some = parts[start : start + step]
        found.append(asking.worker.call(measure_boxes, asking.thumbnail, some, encoding))
    return np.concatenate(found)


# What follows runs in a worker.


def project_patches(thumbnail: bytes, encoding: Encoding) -> tuple[Floats, float]:
    """The query's patches as the region codes would have them before their signs are taken."""
    from ..media.thumbnail import decode_thumbnail

    pixels = decode_thumbnail(thumbnail)

    def patches(count: int) -> Floats:
        """Seen within a margin, since the network describes a thing otherwise than a picture."""
        margins = (PATCH, PATCH), (PATCH, PATCH), (0, 0)
        framed = np.pad(in_patches(pixels, count), margins, constant_values=118)
        grid = runner(PATCHES)(framed[None]).reshape(len(framed) // PATCH, -1, FEATURES + 1)
        return grid[1:-1, 1:-1, :FEATURES].reshape(-1, FEATURES)

    runner(PATCHES)  # Opened once, and not by both threads.
    features = np.vstack(list(threads.map(patches, _QUERY_PATCHES)))
    return unit(encoding.projected(features)), pixels.shape[1] / pixels.shape[0]


def measure_boxes(query: bytes, parts: Sequence[tuple[bytes, Box]], encoding: Encoding) -> Floats:
    def distance(part: tuple[bytes, Box]) -> float:
        try:
            code = encoding.encode(encoding.prepare(_cut(*part))[None])
        except OSError:
            return np.nan
        return float(measure(code, asked).values()[0, 0])

    asked = _query_code(query, encoding)
    return np.array(list(threads.map(distance, parts)), np.float32)


@lru_cache(maxsize=4)
def _query_code(thumbnail: bytes, encoding: Encoding) -> Codes:
    """From a picture about as coarse as the boxes in thumbnails are."""
    from ..media.thumbnail import thumbnail_pixels

    pixels = thumbnail_pixels(_cut(thumbnail, WHOLE), _COARSE_SIDE)
    return encoding.encode(encoding.prepare(pixels)[None])


def _cut(thumbnail: bytes, box: Box) -> Pixels:
    from ..media.thumbnail import decode_thumbnail

    pixels = decode_thumbnail(thumbnail)
    left, top, width, height = in_pixels(box, pixels.shape[1], pixels.shape[0])
    return np.ascontiguousarray(pixels[top : top + height, left : left + width])
