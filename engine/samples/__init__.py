"""The sample collection: every shape in every pattern and palette, drawn on demand.

Each lies in one of four corners, so that every default lane has something of its own to follow.
"""

import io
import itertools
from pathlib import Path

from ..runtime.disk import write_atomically

DEMO_QUERY = "star-stripes-ocean.jpg"


def write_samples(folder: Path, count: int | None = None) -> list[Path]:
    """Draw those of the first `count` samples that `folder` lacks, and name them all.

    The first 8 cross two shapes, patterns and palettes, the first 27 three of each, and so on.
    """
    from .painting import PALETTES, PATTERNS, PLACES, paint
    from .shapes import SHAPES

    crossing = itertools.product(enumerate(SHAPES), enumerate(PATTERNS), enumerate(PALETTES))
    ordered = sorted(crossing, key=lambda choices: max(rank for rank, _ in choices))
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for (first, shape), (second, pattern), (third, palette) in ordered[:count]:
        place = PLACES[(first + second + third) % len(PLACES)]
        path = folder / f"{shape}-{pattern}-{palette}.jpg"
        if not path.exists():
            jpeg = io.BytesIO()
            paint(shape, pattern, palette, place).save(jpeg, "JPEG", quality=90, subsampling=0)
            write_atomically(path, jpeg.getbuffer())
        paths.append(path)
    return paths
