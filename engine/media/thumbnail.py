"""The small JPEG that stands for a picture in the window, and while its drive is away."""

import io

import numpy as np
from PIL import Image

from ..runtime.arrays import Pixels
from .framing import scaled

THUMBNAIL_SIDE = 256  # The longer side.
_QUALITY = 70


def thumbnail_pixels(pixels: Pixels, side: int = THUMBNAIL_SIDE) -> Pixels:
    import cv2

    height, width = pixels.shape[:2]
    scale = min(1, side / max(width, height))
    # Linear is six times as quick, and skips no pixel in so small a step.
    method = cv2.INTER_LINEAR if scale > 0.6 else cv2.INTER_AREA
    return np.asarray(cv2.resize(pixels, scaled((width, height), scale), interpolation=method))


def encode_thumbnail(pixels: Pixels) -> bytes:
    jpeg = io.BytesIO()
    Image.fromarray(thumbnail_pixels(pixels)).save(jpeg, "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def decode_thumbnail(data: bytes) -> Pixels:
    return np.array(Image.open(io.BytesIO(data), formats=["JPEG"]))
