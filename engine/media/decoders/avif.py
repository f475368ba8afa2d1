"""AVIF through libavif, or through libheif where libavif is too strict for the file."""

import io
import struct
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from ..boxes import box_body, boxes
from ..colour import SRGB
from ..framing import Request
from ..metadata import Metadata, read_metadata
from . import vips
from .common import open_header
from .decoded import Decoded

_REFUSALS = (SyntaxError, RuntimeError, ValueError)
_LIMITED_RANGE = 1  # In FFmpeg's numbering.


def decode(file: BinaryIO, request: Request) -> Decoded:
    code_points = _code_points(file)
    with suppress(*_REFUSALS):
        image = open_header("AVIF", file)
        metadata = replace(read_metadata(image), code_points=code_points)
        framing = request.framing(image.size, metadata.orientation)
        image.load()
        return Decoded.whole(image, framing, metadata)
    is_alpha_limited = _is_alpha_limited(file)
    streamed = vips.load("heif", file)
    framing = request.framing((streamed.width, streamed.height))  # libheif turns it.
    metadata = replace(vips.read_metadata(streamed), code_points=code_points)
    if is_alpha_limited and streamed.hasalpha():
        streamed = _with_full_alpha(streamed)
    return vips.reduce(streamed, framing, metadata)


def read_header(file: BinaryIO) -> Metadata:
    try:
        return read_metadata(open_header("AVIF", file))
    except _REFUSALS:
        return vips.read_metadata(vips.load("heif", file))


def _code_points(file: BinaryIO) -> tuple[int, int]:
    """Pillow does not tell them. They must be the main picture's, since a gain map has its own."""
    meta = io.BytesIO(box_body(file, b"meta")[4:])
    main_item = int.from_bytes(box_body(meta, b"pitm")[4:])
    item_properties = io.BytesIO(box_body(meta, b"iprp"))
    numbers = _property_numbers(box_body(item_properties, b"ipma"), main_item)
    properties = io.BytesIO(box_body(item_properties, b"ipco"))
    for number, (kind, length) in enumerate(boxes(properties), 1):
        if number in numbers and kind == b"colr" and length >= 8:
            method, primaries, transfer = struct.unpack(">4sHH", properties.read(8))
            if method == b"nclx":
                return primaries, transfer
    return SRGB


def _property_numbers(associations: bytes, item: int) -> list[int]:
    """From the body of an `ipma` box. The top bit of each number only marks it as essential."""
    body = io.BytesIO(associations)
    version, flags = int.from_bytes(body.read(1)), int.from_bytes(body.read(3))
    width, mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)
    body.read(4)  # The count of entries.
    while owner := body.read(4 if version else 2):
        count = int.from_bytes(body.read(1))
        numbers = [int.from_bytes(body.read(width)) & mask for _ in range(count)]
        if int.from_bytes(owner) == item:
            return numbers
    return []


def _is_alpha_limited(file: BinaryIO) -> bool:
    """Only the AV1 stream of the alpha plane says so, and libheif does not pass that on."""
    import av

    from ..containers import open_container

    with suppress(av.FFmpegError), open_container(file) as container:
        return any(
            stream.cctx is not None
            and (stream.cctx.pix_fmt or "").startswith("gray")
            and stream.cctx.color_range == _LIMITED_RANGE
            for stream in container.streams.video[1:]
        )
    return False


def _with_full_alpha(image: vips.VipsImage) -> vips.VipsImage:
    level, white = (1, 255) if image.format == "uchar" else (256, 65535)
    alpha = (image[image.bands - 1] - 16 * level) * (white / (219 * level)) + 0.5
    return image[: image.bands - 1].bandjoin(alpha.cast(image.format))
