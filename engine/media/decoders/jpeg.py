"""JPEG, scaled down inside the decoder, and as far as it goes where it is cut short."""

import math
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from ...runtime.errors import UnreadableFile
from ..framing import Framing, Request
from ..metadata import Metadata, read_metadata
from . import vips
from .decoded import Decoded

_END_MARKER = b"\xff\xd9"
_BLOCK_ROWS = 16  # libjpeg finishes the block that it has begun, even from nothing.


class TolerantJpeg(JpegImageFile):
    """Pillow's own switch for this is global, and would make other formats hide their damage."""

    is_cut = False

    def load_read(self, read_bytes: int) -> bytes:
        data = super().load_read(read_bytes)
        if data or self.is_cut:
            return data
        self.is_cut = True
        return _END_MARKER

    def load_what_is_there(self) -> None:
        try:
            self.load()
        except OSError as error:
            if error.errno:
                raise
            self.is_cut, self.tile = True, []


def decode(file: BinaryIO, request: Request) -> Decoded:
    image = TolerantJpeg(file)
    metadata = read_metadata(image)
    stored = image.size
    decoded = decode_opened(image, file, request.framing(stored, metadata.orientation), metadata)
    if not image.is_cut:
        return decoded
    # The blank that stands for the missing rows would only make cut pictures look alike.
    rows = _filled_rows(image)
    if rows == image.height:
        return decoded
    if rows * stored[1] <= _BLOCK_ROWS * image.height:
        raise UnreadableFile("the JPEG is cut off or damaged before its first row")
    file.seek(0)
    rest = request.framing((stored[0], rows * stored[1] // image.height), metadata.orientation)
    again = TolerantJpeg(file)
    scale = _load_reduced(again, rest.least[0] / stored[0])
    return Decoded(again, rest.box_in((stored[0] / scale, rest.stored[1] / scale)), rest, metadata)


def read_header(file: BinaryIO) -> Metadata:
    return read_metadata(TolerantJpeg(file))


def decode_opened(
    image: TolerantJpeg, file: BinaryIO, framing: Framing, metadata: Metadata
) -> Decoded:
    """`framing` may be that of a larger picture, of which this is a preview."""
    width, height = image.size
    share = max(framing.least[0] / width, framing.least[1] / height)
    # A small region of a huge picture.
    if width * height / _scale(share) ** 2 > vips.STREAM_PIXELS:
        return vips.reduce(vips.load("jpeg", file, shrink=_scale(share)), framing, metadata)
    scale = _load_reduced(image, share)
    return Decoded(image, framing.box_in((width / scale, height / scale)), framing, metadata)


def _scale(share: float) -> int:
    """The largest of libjpeg's divisors that leaves this share of each side."""
    return 1 << min(3, max(0, math.floor(-math.log2(share))))


def _load_reduced(image: TolerantJpeg, share: float) -> float:
    width, height = image.size
    scale = _scale(share)
    _, box = image.draft(None, (max(1, width // scale), max(1, height // scale))) or (None, None)
    image.load_what_is_there()
    return width / box[2] if box else 1


def _filled_rows(image: Image.Image) -> int:
    """libjpeg fills missing rows with mid grey, and leaves them black after an error."""
    pixels = np.asarray(image).reshape(image.height, -1)
    blank = pixels[-1, -1]
    if blank not in (0, 127, 128):
        return image.height
    filled = np.flatnonzero((pixels != blank).any(axis=1))
    return int(filled[-1]) + 1 if filled.size else 0
