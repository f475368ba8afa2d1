"""Camera RAW through LibRaw: the camera's own preview if it is large enough, else a development."""

import io
import os
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from ...errors import UnreadableFile
from ..framing import Request, Size, scaled, turned
from ..kinds import check_size
from ..metadata import Metadata, parse_exif, read_metadata, taken, wall_clock
from . import jpeg
from .common import PREVIEW_SHARE
from .decoded import Decoded

if TYPE_CHECKING:
    from rawpy import RawPy

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # By LibRaw's `flip`.
_AMPLE_PREVIEW = 1000  # With this shorter side, a preview serves close-ups too: they look the same.
_EXIF_BYTES = 1 << 18


def is_raw_tiff(file: BinaryIO) -> bool:
    """Most RAW files are TIFFs whose first picture is only a thumbnail."""
    exif = _exif(file)
    return ExifTags.Base.DNGVersion in exif or (
        ExifTags.Base.Make in exif and ExifTags.Base.SubIFDs in exif
    )


def decode(file: BinaryIO, request: Request) -> Decoded:
    import rawpy

    date = taken(_exif(file))
    try:
        raw = rawpy.imread(_name(file) or file)
    except rawpy.LibRawFileUnsupportedError as error:
        raise UnreadableFile("not a RAW file of any camera that LibRaw knows") from error
    with raw:
        sizes = raw.sizes
        check_size(sizes.raw_width, sizes.raw_height)
        aspect = sizes.pixel_aspect
        sensor = round(sizes.width * max(1, aspect)), round(sizes.height / min(1, aspect))
        metadata = Metadata(_ORIENTATIONS[sizes.flip % 8], date)
        with suppress(rawpy.LibRawNonFatalError, OSError, SyntaxError):
            if decoded := _preview(raw, sensor, metadata, request):
                return decoded
        return _develop(raw, sensor, metadata, request)


def _preview(raw: "RawPy", sensor: Size, metadata: Metadata, request: Request) -> Decoded | None:
    data = raw.extract_thumb().data
    file = io.BytesIO(data) if isinstance(data, bytes) else None
    image = jpeg.TolerantJpeg(file) if file else Image.fromarray(np.asarray(data))
    check_size(*image.size)
    own = read_metadata(image)
    orientation = metadata.orientation
    lies_across = (image.width - image.height) * (sensor[0] - sensor[1]) < 0
    if lies_across and turned(sensor, orientation) != sensor:
        sensor, orientation = turned(sensor, orientation), 1  # It is turned already.
    # The camera may have cropped the picture to another shape.
    stored = scaled(image.size, min(sensor[0] / image.width, sensor[1] / image.height))
    if min(stored[0] / sensor[0], stored[1] / sensor[1]) > 0.98:
        stored = sensor
    framing = request.framing(stored, orientation)
    if min(image.size) < min(_AMPLE_PREVIEW, min(framing.least) * PREVIEW_SHARE):
        return None
    metadata = replace(own, taken=metadata.taken or own.taken)
    if not (file and isinstance(image, jpeg.TolerantJpeg)):
        return Decoded.whole(image, framing, metadata)
    decoded = jpeg.decode_opened(image, file, framing, metadata)
    return None if image.is_cut else decoded


def _develop(raw: "RawPy", sensor: Size, metadata: Metadata, request: Request) -> Decoded:
    framing = request.framing(sensor, metadata.orientation)
    halve = 2 * framing.least[0] <= sensor[0] + 1
    srgb = 2.4, 12.92
    pixels = raw.postprocess(half_size=halve, use_camera_wb=True, user_flip=0, gamma=srgb)
    date = metadata.taken or wall_clock(raw.other.timestamp)
    return Decoded.whole(Image.fromarray(pixels.squeeze()), framing, replace(metadata, taken=date))


def _name(file: BinaryIO) -> str | None:
    """Given a name, LibRaw reads only the parts it needs. rawpy takes names in UTF-8 alone."""
    name = os.fspath(getattr(file, "name", ""))
    return name if name.isprintable() else None


def _exif(file: BinaryIO) -> Image.Exif:
    """Read here, because rawpy unpacks the whole sensor before it tells the date."""
    file.seek(0)
    head = file.read(_EXIF_BYTES)
    file.seek(0)
    if head[4:12] == b"ftypcrx ":
        head = head.partition(b"CMT2")[2]
    # Olympus and Panasonic put a number of their own in TIFF's place.
    return parse_exif((b"II*\x00" if head.startswith(b"II") else b"MM\x00*") + head[4:])
