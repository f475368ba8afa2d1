"""Is a lane's evidence faithful? Hiding it must count for more than hiding as much elsewhere."""

import cv2
import numpy as np

from whyalike.engine.encodings.encoding import built_in_encoding
from whyalike.engine.search.distances import measure


def pointed_at(why, lane):
    """A grid over the first picture, true where the lane's overlay says that the two agree."""
    side = why.sides[0]
    if lane == "rgb":
        return side.parts >= 0
    if lane == "colour":
        return np.array([colour.is_common for colour in why.colours])[side.colours]
    return why.light[0] * why.light[1] > 0.05 if lane == "intensity" else side.matching_pattern


def is_faithful(why, lane, random):
    """None where it points at too little, or at too much, for a fair trial."""
    pointed, (ours, theirs) = pointed_at(why, lane), (side.pixels for side in why.sides)
    count = min(pointed.sum(), (~pointed).sum())
    if count < 0.05 * pointed.size:
        return None
    encoding = built_in_encoding(lane)

    def distance(area):
        """With `count` neighbouring cells of the area painted grey."""
        cells = np.argwhere(area)
        nearest = np.linalg.norm(cells - random.choice(cells), axis=1).argsort()[:count]
        hidden = np.zeros(area.shape, np.uint8)
        hidden[tuple(cells[nearest].T)] = 1
        hidden = cv2.resize(hidden, ours.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        pictures = np.where(hidden[..., None], np.uint8(128), ours), theirs
        codes = encoding.encode(np.stack([encoding.prepare(pixels) for pixels in pictures]))
        return measure(codes[:1], codes[1:]).values()[0, 0]

    return bool(distance(pointed) > distance(~pointed))
