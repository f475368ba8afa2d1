"""A picture file as a viewer shows it: upright, 8-bit sRGB, transparency over white."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..arrays import Pixels
from ..disk import StrPath
from ..errors import UnreadableFile
from .files import open_regular
from .framing import Request
from .kinds import SIDE, Facts, Region, check_size


@dataclass(frozen=True, slots=True)
class Picture:
    pixels: Pixels
    facts: Facts


def decode_picture(
    source: StrPath | bytes, side: int = SIDE, region: Region | None = None
) -> Picture:
    with io.BytesIO(source) if isinstance(source, bytes) else open_regular(source) as file:
        try:
            image = Image.open(file, formats=["JPEG", "PNG", "WEBP", "GIF", "BMP"])
            check_size(*image.size)
            framing = Request(side, region).framing(image.size, image.getexif().get(274, 1))
            draft = image.draft(None, framing.least)
            box = framing.box_in(draft[1][2:] if draft else image.size)
            small = image.convert("RGB").resize(framing.reduced, Image.Resampling.BICUBIC, box)
        except (OSError, ValueError) as error:
            raise UnreadableFile("not a picture in any format that we read") from error
    return Picture(np.array(framing.turn(small)), Facts(*framing.upright, None))
