"""JPEG XL through libjxl. Its Pillow plugin fails to load under Pillow 13, so we call it bare."""

import io
import os
import struct
from typing import BinaryIO

from PIL import Image

from ..framing import Request, Size
from ..kinds import check_size
from ..metadata import Metadata, parse_exif, taken
from . import jpeg
from .decoded import Decoded

_SIGNATURE = b"\xff\x0a"
_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def decode(file: BinaryIO, request: Request) -> Decoded:
    from pillow_jxl import Decoder

    check_size(*jxl_size(file))
    file.seek(0)
    is_jpeg, info, data, profile, boxes = Decoder(num_threads=1)(file.read())
    if is_jpeg:  # The file was packed from a JPEG, and gives that back.
        return jpeg.decode(io.BytesIO(data), request)
    # libjxl has turned the pixels already, and widened half floats.
    image = Image.frombytes(info.mode.replace("F;16", "F"), (info.width, info.height), data)
    exif = next((box.data for box in boxes if box.box_type == b"Exif"), b"")
    exif = exif.removeprefix(bytes(4))  # The offset of what follows, which some writers omit.
    metadata = Metadata(1, taken(parse_exif(exif)), profile or None)
    return Decoded.whole(image, request.framing(image.size), metadata)


def jxl_size(file: BinaryIO) -> Size:
    """What the header claims (ISO/IEC 18181). The decoder tells it only after decoding."""
    bits = int.from_bytes(_codestream_start(file)[len(_SIGNATURE) :], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def length() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height = length()
    ratio = _RATIOS[take(3)]
    return (height * ratio[0] // ratio[1] if ratio else length()), height


def _codestream_start(file: BinaryIO) -> bytes:
    start = file.read(16)
    if start.startswith(_SIGNATURE):
        return start
    file.seek(0)
    start = b""
    while len(start) < 16:  # The codestream is in one box, or in pieces that follow a counter.
        size, kind = struct.unpack(">I4s", file.read(8))
        size = struct.unpack(">Q", file.read(8))[0] - 16 if size == 1 else size - 8
        if size < 0:  # The last box may run to the end of the file.
            size = 1 << 32
        body = file.read(min(size, 20))
        file.seek(size - len(body), os.SEEK_CUR)
        start += {b"jxlc": body, b"jxlp": body[4:]}.get(kind, b"")
    return start
