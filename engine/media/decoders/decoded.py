"""What a decoder hands back, and the one way from there to finished pixels."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...runtime.arrays import Pixels
from ..colour import from_code_points, to_srgb
from ..framing import Box, Framing
from ..metadata import Metadata

_PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "CMYK", "LAB")
_BAND_PIXELS = 4_000_000


@dataclass(frozen=True, slots=True)
class Decoded:
    image: Image.Image  # In the stored orientation and colour space, at any size.
    box: Box  # Where in `image` the framing's part lies.
    framing: Framing
    metadata: Metadata

    @classmethod
    def whole(cls, image: Image.Image, framing: Framing, metadata: Metadata) -> Decoded:
        return cls(image, framing.box_in(image.size), framing, metadata)

    def pixels(self) -> Pixels:
        """Reduces first, so that colour management and turning touch few pixels."""
        image, box = _shrink(self.image, self.box, rough_factor(self.box, self.framing))
        if image.size != self.framing.reduced or box != (0, 0, *image.size):
            image = image.resize(self.framing.reduced, Image.Resampling.HAMMING, box)
        image = to_srgb(image, self.metadata.profile)
        if not self.metadata.profile:
            image = from_code_points(image, *self.metadata.code_points)
        return np.array(self.framing.turn(image))


def rough_factor(box: Box, framing: Framing) -> int:
    """How far averaging whole blocks may go, and still leave the last halving to a real filter."""
    across, down = (box[2] - box[0]) / framing.reduced[0], (box[3] - box[1]) / framing.reduced[1]
    return max(1, int(max(across, down) / 2))


def outer(box: Box) -> tuple[int, int, int, int]:
    return int(box[0]), int(box[1]), math.ceil(box[2]), math.ceil(box[3])


def shrunk_box(box: Box, factor: int) -> Box:
    """Where `box` lies after cutting out `outer(box)` and shrinking that by `factor`."""
    left, top, right, bottom = box
    x, y = int(left), int(top)
    return (left - x) / factor, (top - y) / factor, (right - x) / factor, (bottom - y) / factor


def _shrink(image: Image.Image, box: Box, factor: int) -> tuple[Image.Image, Box]:
    """Band by band, because a change of mode would copy the whole of a large picture."""
    left, top, right, bottom = outer(box)
    if factor == 1 and (left, top, right, bottom) == (0, 0, *image.size):
        return _plain(image), box
    rows = factor * max(1, _BAND_PIXELS // (factor * (right - left)))
    bands = [
        _plain(image.crop((left, y, right, min(y + rows, bottom)))).reduce(factor)
        for y in range(top, bottom, rows)
    ]
    small = Image.new(bands[0].mode, (bands[0].width, sum(band.height for band in bands)))
    for number, band in enumerate(bands):
        small.paste(band, (0, number * rows // factor))
    return small, shrunk_box(box, factor)


def _plain(image: Image.Image) -> Image.Image:
    """In one of the modes that can be averaged and colour-managed."""
    if image.mode in _PLAIN_MODES:
        return image
    if image.mode.startswith("I"):  # `convert` would clip 16 bits to white.
        return Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.mode == "F":
        levels = np.nan_to_num(np.array(image)).clip(0, 1) * 255
        return Image.fromarray(np.rint(levels).astype(np.uint8))
    if image.mode == "1":
        return image.convert("L")
    return image.convert("RGBA" if image.has_transparency_data else "RGB")
