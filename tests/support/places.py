"""Made-up places that can be shot again from another spot, and a folder of such shots."""

import cv2
import numpy as np
from PIL import Image

from .pictures import scene


def place(seed):
    """All places are of one kind, so only geometry tells them apart for sure."""
    random, pixels = np.random.default_rng(seed), np.array(scene((720, 540), seed))
    for _ in range(260):
        corners = random.uniform((0, 0), (720, 540)) + random.normal(0, 16, (4, 2))
        cv2.fillPoly(pixels, [corners.astype(np.int32)], [int(random.integers(256))] * 3)
    return pixels


def shot(seed, zoom=1.0, degrees=0.0, aside=0.0):
    warp = cv2.getRotationMatrix2D((360, 270), degrees, zoom) - [[0, 0, 120 + aside], [0, 0, 90]]
    return Image.fromarray(cv2.warpAffine(place(seed), warp, (480, 360)))


def write_places(folder):
    """Three shots of one place, the last in other colours; and a dozen other places."""
    folder.mkdir()
    shot(0).save(folder / "query.jpg")
    shot(0, 1.3, 12, 40).save(folder / "same-closer.jpg")
    shot(0, 0.9, -5, -50).convert("L").point(lambda v: v * 0.6).save(folder / "same-at-dusk.jpg")
    for seed in range(1, 13):
        shot(seed).save(folder / f"other-{seed}.jpg")
    return folder
