"""Finding a query among the region codes of many pictures, and its box in one. Arrays only."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..encodings.built_in.regions import PART_BITS, PARTS
from ..encodings.coder import unit
from ..encodings.inputs import unfolded
from ..encodings.patches import GRID, clustered
from ..media.file_types import Box
from ..runtime.arrays import Codes, Floats
from .distances import Block, fill, hamming

_PART_BYTES = PART_BITS // 8
_ROUGH_CODES = 4
_SIDES = (2, 2.6, 3.4, 4.4, 5.6, 7, 9, 12, 16)  # Of the boxes that are tried, in patches.


def rough_distances(blocks: Sequence[Block], row_count: int, query: Floats) -> Floats:
    """For every row, in bits, or infinite where it has no codes. `query` is (patches, bits)."""
    asking = np.packbits(clustered(query, _ROUGH_CODES)[1] @ query > 0, axis=1)

    def nearest_parts(codes: Codes, _: Codes) -> Floats:
        # The map of the clusters is counted along as if it were more parts, which saves a copy.
        counts = hamming(codes.reshape(-1, _PART_BYTES), asking).reshape(
            len(asking), len(codes), -1
        )
        return np.asarray(np.minimum.reduce([counts[..., n] for n in range(PARTS)]).mean(axis=0))

    hamming.expect(len(asking) * sum(block.codes.nbytes for block in blocks))
    distances = np.full((1, row_count), np.inf, np.float32)
    fill(distances, nearest_parts, blocks, asking)
    return np.asarray(distances[0])


def likenesses(codes: Codes, query: Floats) -> Floats:
    """(rows, parts, patches): about the cosine of each part with each of the query's patches."""
    bits = np.unpackbits(codes[:, : PARTS * _PART_BYTES]).reshape(-1, PART_BITS)
    query = unit(query) / np.float32(0.8 * PART_BITS**0.5)
    products = bits.astype(np.float32) @ (2 * query.T) - query.sum(axis=1)
    return np.asarray(products.reshape(len(codes), PARTS, len(query)))


def locate(code: Codes, likeness: Floats, shape: tuple[int, int], query_aspect: float) -> Box:
    """The box of the query's proportions that holds most of what is like it, and least else.

    `likeness` is (parts, patches), and `shape` the picture's height and width.
    """
    homes = unfolded(code[PARTS * _PART_BYTES :].reshape(GRID, GRID), shape)
    worth = likeness.max(axis=1)[homes]
    worth -= 0.35 * worth.max() + 0.65 * np.median(worth)
    sums = np.pad(worth.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    rows, columns = worth.shape
    aspect = query_aspect * (shape[0] / rows) / (shape[1] / columns)
    left, top, right, bottom = boxes = _boxes(rows, columns, round(aspect, 1) or 0.1)
    best = (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]).argmax()
    x, y, end_x, end_y = (boxes[:, best] / (columns, rows, columns, rows)).tolist()
    return x, y, end_x - x, end_y - y


@lru_cache(maxsize=64)
def _boxes(rows: int, columns: int, aspect: float) -> Codes:
    """(4, boxes): left, top, right and bottom, in cells."""
    sizes = {
        (
            min(max(round(side * aspect**0.5), 1), columns),
            min(max(round(side / aspect**0.5), 1), rows),
        )
        for side in _SIDES
    }
    boxes = []
    for width, height in sorted(sizes):
        top, left = np.indices((rows - height + 1, columns - width + 1)).reshape(2, -1)
        boxes.append(np.stack([left, top, left + width, top + height]))
    return np.hstack(boxes)
