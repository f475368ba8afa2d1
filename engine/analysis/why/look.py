"""All that is measured of one picture, whichever other it is compared with. It runs in a worker."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from ...encodings.built_in.edges_2 import PATTERN_GRID
from ...encodings.coder import unit
from ...encodings.encoding import built_in_encoding, runner
from ...encodings.patches import FEATURES, GRID, PATCH, PATCHES, in_patches
from ...lanes import DEFAULT_LANES, REGIONS_LANE
from ...media.file_types import SIDE, Facts, Region
from ...media.thumbnail import encode_thumbnail
from ...runtime.arrays import Codes, Floats, Pixels
from ...search.confirming import LARGER_SIDE, larger_features, thumbnail_features
from ...search.geometry import Features
from ...search.query import Example
from ...search.query_worker import decode, modified_at


@dataclass(frozen=True)
class Look:
    example: Example
    pixels: Pixels
    frame: Region  # Of the upright picture, the part that is looked at.
    codes: dict[str, Codes]  # By lane.
    patches: Floats  # (rows, columns, features), centred and of length 1.
    heed: Floats  # (rows, columns): how much each patch counts for Content.
    pattern_maps: Floats  # Over the folded picture: what the edge code is the mean of.
    points: Features

    @cached_property
    def finer_points(self) -> Features | None:
        if max(self.frame[2:]) < LARGER_SIDE:
            return None
        return larger_features(decode(self.example, LARGER_SIDE)[0])


def pixels_of(example: Example) -> tuple[Pixels, Facts]:
    return _decode(example, modified_at(example))


def look_at(example: Example) -> Look:
    return _look_at(example, modified_at(example))


@lru_cache(maxsize=4)
def _decode(example: Example, modified: int) -> tuple[Pixels, Facts]:
    return decode(example, SIDE)


@lru_cache(maxsize=4)
def _look_at(example: Example, modified: int) -> Look:
    pixels, facts = pixels_of(example)
    encodings = {lane: built_in_encoding(lane) for lane in DEFAULT_LANES}
    prepared = {lane: encoding.prepare(pixels)[None] for lane, encoding in encodings.items()}
    sized = in_patches(pixels, GRID * GRID)
    rows, columns = np.array(sized.shape[:2]) // PATCH
    features = runner(PATCHES)(sized[None]).reshape(rows, columns, FEATURES + 1)
    patches = built_in_encoding(REGIONS_LANE).projected(features[..., :-1].reshape(-1, FEATURES))
    return Look(
        example,
        pixels,
        example.region or (0, 0, facts.width, facts.height),
        {lane: encodings[lane].encode(batch) for lane, batch in prepared.items()},
        unit(patches).reshape(rows, columns, -1),
        features[..., -1],
        _pattern_maps(prepared["edges"]),
        thumbnail_features(encode_thumbnail(pixels)),
    )


@cache
def blank_pattern_maps() -> Floats:
    return _pattern_maps(built_in_encoding("edges").prepare(np.zeros((8, 8, 3), np.uint8))[None])


def _pattern_maps(prepared: Pixels) -> Floats:
    network = built_in_encoding("edges").definition.explained_by
    return runner(network)(prepared).reshape(PATTERN_GRID, PATTERN_GRID, -1)
