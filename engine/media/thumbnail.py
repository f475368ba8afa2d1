"""The small JPEG that stands for a picture in the window, and while its drive is away."""

import io

import numpy as np
from PIL import Image

from ..arrays import Pixels
from .framing import scaled

THUMBNAIL_SIDE = 256  # The longer side.
_QUALITY = 72


def encode_thumbnail(pixels: Pixels) -> bytes:
    image = Image.fromarray(pixels)
    scale = THUMBNAIL_SIDE / max(image.size)
    if scale < 1:
        image = image.resize(scaled(image.size, scale), Image.Resampling.HAMMING)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def decode_thumbnail(data: bytes) -> Pixels:
    return np.array(Image.open(io.BytesIO(data), formats=["JPEG"]))
