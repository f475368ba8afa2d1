"""JPEG XL through libjxl. Its Pillow plugin fails to load under Pillow 13, so we call it bare."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from PIL import Image

from ..boxes import boxes
from ..file_types import check_size
from ..framing import Request, Size
from ..metadata import Metadata, parse_exif, taken
from . import jpeg
from .decoded import Decoded

_SIGNATURE = b"\xff\x0a"
_MAX_METADATA_BYTES = 16 << 20  # Of one box, as it is stored or inflated.
_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def decode(file: BinaryIO, request: Request) -> Decoded:
    from pillow_jxl import Decoder

    check_size(*jxl_size(file))
    metadata = read_header(file)
    file.seek(0)
    is_jpeg, info, data, profile, _ = Decoder(num_threads=1)(file.read())
    if is_jpeg:  # The file was packed from a JPEG, and gives that back.
        decoded = jpeg.decode(io.BytesIO(data), request)
        return replace(decoded, metadata=replace(decoded.metadata, taken=metadata.taken))
    # libjxl has turned the pixels already, and widened half floats.
    image = Image.frombytes(info.mode.replace("F;16", "F"), (info.width, info.height), data)
    metadata = replace(metadata, profile=profile or None)
    return Decoded.whole(image, request.framing(image.size), metadata)


def read_header(file: BinaryIO) -> Metadata:
    """The date alone: the orientation and the profile are part of the coded picture."""
    import brotli

    file.seek(0)
    if file.read(len(_SIGNATURE)) == _SIGNATURE:  # A bare codestream has no boxes.
        return Metadata()
    found: dict[bytes, bytes] = {}
    for kind, length in boxes(file):
        if kind in (b"Exif", b"xml ", b"brob") and length <= _MAX_METADATA_BYTES:
            body = file.read(length)
            with suppress(brotli.error):
                if kind == b"brob":  # Another box's type, and then its body, compressed.
                    inflate = brotli.Decompressor().process
                    kind, body = (
                        body[:4],
                        inflate(body[4:], output_buffer_limit=_MAX_METADATA_BYTES),
                    )
                if kind in (b"Exif", b"xml "):
                    found.setdefault(kind, body)
    exif = found.get(b"Exif", b"")
    if exif.startswith(b"\0"):  # The offset of what follows, which some writers omit.
        exif = exif[4 + int.from_bytes(exif[:4]) :]
    return Metadata(taken=taken(parse_exif(exif), found.get(b"xml ")))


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
    start = b""
    for kind, length in boxes(file):  # It is in one box, or in pieces that follow a counter.
        body = file.read(min(length, 20))
        start += {b"jxlc": body, b"jxlp": body[4:]}.get(kind, b"")
        if len(start) >= 16:
            break
    return start
