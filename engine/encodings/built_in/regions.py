"""Codes for the parts of a picture, by which small things are found inside it."""

import numpy as np

from ...runtime.arrays import Codes, Floats
from .. import inputs
from ..coder import unit
from ..definition import Definition
from ..patches import FEATURES, GRID, PATCH, PATCHES, clustered

PARTS, PART_BITS = 19, 512
_PLACES = 0.7 * np.indices((GRID, GRID), np.float32).reshape(2, -1).T / GRID  # Keeps parts whole.


def _split(features: Floats) -> tuple[Floats, Codes]:
    """A mean for each cluster of patches, and a byte for each patch that names its cluster."""
    patches = features.reshape(GRID * GRID, -1)[:, :FEATURES]
    homes, shares = clustered(np.hstack([unit(patches - patches.mean(axis=0) / 2), _PLACES]), PARTS)
    return shares @ patches, homes.astype(np.uint8)


ENCODING = Definition(
    lane="text.regions",
    label="Regions",
    prepare=lambda pixels: inputs.folded(pixels, GRID * PATCH),
    render=inputs.rgb,
    network=PATCHES,
    bits=PARTS * PART_BITS + 8 * GRID * GRID,
    split=_split,
    part_bits=PART_BITS,
    is_deep=True,
    cpu_seconds=0.08,
)
