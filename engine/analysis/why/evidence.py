"""Each lane's evidence on two pictures. It runs in a worker."""

import cv2
import numpy as np

from ...encodings import inputs
from ...encodings.coder import unit
from ...encodings.encoding import built_in_encoding
from ...encodings.palette import joint_palette
from ...encodings.patches import clustered
from ...media.file_types import Box, Region, in_pixels
from ...runtime.arrays import Floats, Ids, Mask
from ...search import geometry
from ...search.distances import measure
from ...search.query import Example
from ...search.query_worker import threads
from ...search.ranking import Hit
from ...search.verdicts import closeness
from .explanation import Explanation, Likeness, Point, SharedColour, Side
from .look import Look, blank_pattern_maps, look_at
from .sentence import sentence

_CORRESPONDS = 0.42  # The cosine from which two patches show the same kind of thing.
_CLUSTERS, _MOST_PARTS, _LEAST_PATCHES = 6, 4, 3
_BLANK = 6  # The mean gradient of a clear sky or a backdrop stays below this.
_LIGHT_GRID = 16
_PATTERN_MATCHES = 0.15  # The least cosine.


def explain_pair(first: Example, second: Example, hit: Hit | None) -> Explanation:
    """With a search's `hit` for this pair, the words follow its verdicts."""
    a, b = looks = tuple(threads.map(look_at, (first, second)))
    views = {lane: _likeness(lane, a, b) for lane in a.codes}
    if hit:
        views |= {view: Likeness(hit.distances[view], each) for view, each in hit.closeness.items()}
    found = _confirm(a, b, inside=bool(hit and hit.box))
    is_same = bool(found or (hit and hit.confirmed))
    outlines = _shared_area(found, a, b) if found else ([], [])
    parts = _corresponding_parts(a, b)
    palette, shares, maps = joint_palette(a.pixels, b.pixels)
    colours = [SharedColour(*each) for each in zip(palette, shares, strict=True)]
    patterns = _matching_pattern(a, b), _matching_pattern(b, a)
    light = np.array([_light(look) for look in looks])

    boxes = [[_box_around(outline) for outline in outlines]] if found else []
    boxes += [[_box_of(side == part) for side in parts] for part in range(parts[0].max() + 1)]
    sides = [
        Side(look.pixels, look.patches, parts[n], maps[n], patterns[n], outlines[n])
        for n, look in enumerate(looks)
    ]
    return Explanation(
        sentence(views, is_same, found, colours, a, b),
        is_same,
        views,
        [(_in_frame(in_a, a), _in_frame(in_b, b)) for in_a, in_b in boxes],
        colours,
        (sides[0], sides[1]),
        light,
    )


def _likeness(lane: str, a: Look, b: Look) -> Likeness:
    distance = measure(b.codes[lane], a.codes[lane]).values()[0]
    scale = built_in_encoding(lane).definition.scale
    return Likeness(float(distance[0]), float(closeness(distance, scale)[0]))


def _confirm(a: Look, b: Look, inside: bool) -> geometry.Match | None:
    """As a search does it: by thumbnails, and after a hint by larger pictures."""
    found = geometry.match(a.points, b.points, inside)
    if found is None or found.is_sure:
        return found
    ours, theirs = threads.map(lambda look: look.finer_points, (a, b))
    found = geometry.match(ours or a.points, theirs, inside) if theirs else None
    return found if found and found.is_sure_after_a_hint else None


def _shared_area(found: geometry.Match, a: Look, b: Look) -> tuple[list[Point], list[Point]]:
    """What both frames hold. Where the points fill little of that, only a thing is shared."""

    def polygon(places: geometry.Places) -> Floats:
        return np.stack([places.real, places.imag], axis=1).astype(np.float32)

    ours, theirs = found.moved(geometry.corners(a.points)), geometry.corners(b.points)
    area, overlap = cv2.intersectConvexConvex(polygon(ours), polygon(theirs))
    middle = found.second.mean()
    hull = cv2.convexHull(polygon(middle + 1.25 * (found.second - middle)))
    if cv2.contourArea(hull) < 0.4 * area:
        overlap = cv2.intersectConvexConvex(hull, overlap)[1]
    in_b = np.asarray(overlap if overlap is not None else hull).reshape(-1, 2) @ np.array([1, 1j])
    first, second = (
        (polygon(places) / look.points.grey.shape[::-1]).clip(0, 1).tolist()
        for places, look in (((in_b - found.shift) / found.zoom, a), (in_b, b))
    )
    return [(x, y) for x, y in first], [(x, y) for x, y in second]


def _corresponding_parts(a: Look, b: Look) -> tuple[Ids, Ids]:
    """Groups of patches that have their like in the other picture, the most telling first."""
    ours, theirs = (look.patches.reshape(look.heed.size, -1) for look in (a, b))
    alike = ours @ theirs.T
    best = np.concatenate([alike.max(axis=1), alike.max(axis=0)])
    # Each patch is grouped together with its match, so that both fall into one part.
    pairs = np.vstack([ours + theirs[alike.argmax(axis=1)], theirs + ours[alike.argmax(axis=0)]])
    heed = np.concatenate([_evened(a.heed), _evened(b.heed)])
    is_first = np.arange(len(best)) < len(ours)
    is_matched = np.concatenate([_matched(a, best[is_first]), _matched(b, best[~is_first])])
    parts = np.full(len(best), -1)
    if is_matched.any():
        homes = parts.copy()
        homes[is_matched] = clustered(unit(pairs[is_matched]), _CLUSTERS)[0]
        groups = [homes == home for home in range(_CLUSTERS)]
        groups = [g for g in groups if min(g[is_first].sum(), g[~is_first].sum()) >= _LEAST_PATCHES]
        groups.sort(key=lambda group: -(best * heed)[group].mean())
        for group in groups[:_MOST_PARTS]:
            # A part that Content hardly heeds, such as a backdrop, explains nothing.
            if heed[group].mean() > 0.8:
                parts[group] = parts.max() + 1
    return parts[is_first].reshape(a.heed.shape), parts[~is_first].reshape(b.heed.shape)


def _matched(look: Look, best: Floats) -> Mask:
    """The patches that have their like, without stray ones that stand alone."""
    is_matched = (best.reshape(look.heed.shape) > _CORRESPONDS) & _has_detail(look, look.heed.shape)
    company = cv2.blur(is_matched.astype(np.float32), (3, 3), borderType=cv2.BORDER_CONSTANT)
    return np.asarray(is_matched & (company > 3.5 / 9)).ravel()


def _evened(heed: Floats) -> Floats:
    """With a mean of 1. The network parks much attention on a few blank patches, which is cut."""
    smooth = cv2.medianBlur(np.ascontiguousarray(heed, np.float32), 3).ravel()
    return np.asarray(smooth / smooth.mean())


def _matching_pattern(look: Look, other: Look) -> Mask:
    """The places that stand out by three measures, each of which misleads alone.

    They are busy, they are like the other picture, and the likeness would fall without them.
    """
    encoding, maps = built_in_encoding("edges"), look.pattern_maps
    theirs = unit(np.unpackbits(other.codes["edges"]) * np.float32(2) - 1)

    def likeness(sums: Floats) -> Floats:
        projected = encoding.projected(np.sqrt(sums.clip(0)).reshape(-1, maps.shape[2]))
        return np.asarray(unit(projected) @ theirs).reshape(maps.shape[:2])

    detail = _nearby(maps - blank_pattern_maps())
    busy, alike = abs(detail).mean(axis=2), likeness(_nearby(maps))
    without = likeness(maps.sum(axis=(0, 1)) - 5 * detail)
    score = sum((each - each.mean()) / (each.std() + 1e-6) for each in (busy, alike, -without))
    matches = (score > 0.8) & (alike > _PATTERN_MATCHES)
    matches = inputs.unfolded(matches, (look.pixels.shape[0], look.pixels.shape[1]))
    return matches & _has_detail(look, matches.shape)


def _has_detail(look: Look, grid: tuple[int, ...]) -> Mask:
    """A network's view of an edge reaches far into blank places, which show nothing themselves."""
    gradient = cv2.resize(inputs.gradient(look.pixels), grid[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(gradient > _BLANK)


def _nearby(maps: Floats) -> Floats:
    """Each place's sum with half of each neighbour."""
    rim = np.pad(maps, ((1, 1), (1, 1), (0, 0)), mode="edge")
    lines = rim[:-2] / 2 + rim[1:-1] + rim[2:] / 2
    return np.asarray(lines[:, :-2] / 2 + lines[:, 1:-1] + lines[:, 2:] / 2)


def _light(look: Look) -> Floats:
    """Both the true light and that relative to the rest count, as they do for Intensity."""
    grey = inputs.resized(inputs.intensity(look.pixels), _LIGHT_GRID, _LIGHT_GRID)[..., 0] / 255
    return np.asarray((2.5 * (grey - (grey.mean() + 0.48) / 2)).clip(-1, 1))


def _box_of(part: Mask) -> Box:
    """Around its largest piece."""
    _, _, pieces, _ = cv2.connectedComponentsWithStats(part.astype(np.uint8))
    x, y, width, height, _ = max(pieces[1:].tolist(), key=lambda piece: piece[4])
    rows, columns = part.shape
    return x / columns, y / rows, width / columns, height / rows


def _box_around(outline: list[Point]) -> Box:
    (left, top), (width, height) = np.min(outline, axis=0), np.ptp(outline, axis=0)
    return left, top, width, height


def _in_frame(box: Box, look: Look) -> Region:
    x, y, width, height = in_pixels(box, *look.frame[2:])
    return look.frame[0] + x, look.frame[1] + y, width, height
