"""Camera RAW through LibRaw: the camera's own preview if it is large enough, else a development."""

import io
import itertools
import os
import struct
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from ...runtime.errors import UnreadableFile
from ..file_types import check_size
from ..framing import Request, Size, scaled, turned
from ..metadata import Metadata, date_in_tag, parse_exif, read_metadata, taken, tiff_tags
from ..timestamps import wall_clock
from ..xmp import date_in_embedded_xmp
from . import jpeg
from .common import PREVIEW_SHARE
from .decoded import Decoded

if TYPE_CHECKING:
    from rawpy import RawPy

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # By LibRaw's `flip`.
_AMPLE_PREVIEW = 1000  # With this shorter side, a preview serves close-ups too: they look the same.
_HEADER_BYTES = 1 << 18
_SENSOR_DATA = (32803, 34892)  # TIFF's photometric codes for a colour mosaic and for linear RAW.
_MAX_SUB_PICTURES = 16
_CIFF_CAPTURE_TIME, _CIFF_FOLDERS = 0x180E, (0x28, 0x30)
_MAX_CIFF_FOLDERS = 64


def is_raw_tiff(file: BinaryIO) -> bool:
    """A camera's tags prove nothing, since editors copy them into the TIFFs that they export."""
    with suppress(Exception):  # Pillow parses tags when asked, and fails in many ways.
        first = tiff_tags(file)
        offsets = np.ravel(first.get(ExifTags.Base.SubIFDs, ()))[:_MAX_SUB_PICTURES].tolist()
        for tags in (first, *(tiff_tags(file, offset) for offset in offsets)):
            if tags.get(ExifTags.Base.PhotometricInterpretation) in _SENSOR_DATA:
                return True
        # Some makers mark their sensor data in no standard way, but put a thumbnail first.
        is_thumbnail = first.get(ExifTags.Base.NewSubfileType, 0) & 1
        has_main_picture = ExifTags.Base.ImageWidth in first and not is_thumbnail
        return bool(offsets) and ExifTags.Base.Make in first and not has_main_picture
    return False


def decode(file: BinaryIO, request: Request) -> Decoded:
    import rawpy

    date = read_header(file).taken
    with _open(file) as raw:
        sizes = raw.sizes
        check_size(sizes.raw_width, sizes.raw_height)
        aspect = sizes.pixel_aspect
        sensor = round(sizes.width * max(1, aspect)), round(sizes.height / min(1, aspect))
        metadata = Metadata(_ORIENTATIONS[sizes.flip % 8], date)
        with suppress(rawpy.LibRawNonFatalError, OSError, SyntaxError):
            if decoded := _preview(raw, sensor, metadata, request):
                return decoded
        return _develop(raw, sensor, metadata, request)


def _preview(raw: RawPy, sensor: Size, metadata: Metadata, request: Request) -> Decoded | None:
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
    metadata = replace(own, taken=metadata.taken)
    if not (file and isinstance(image, jpeg.TolerantJpeg)):
        return Decoded.whole(image, framing, metadata)
    decoded = jpeg.decode_opened(image, file, framing, metadata)
    return None if image.is_cut else decoded


def _develop(raw: RawPy, sensor: Size, metadata: Metadata, request: Request) -> Decoded:
    framing = request.framing(sensor, metadata.orientation)
    halve = 2 * framing.least[0] <= sensor[0] + 1
    srgb = 2.4, 12.92
    pixels = raw.postprocess(half_size=halve, use_camera_wb=True, user_flip=0, gamma=srgb)
    return Decoded.whole(Image.fromarray(pixels.squeeze()), framing, metadata)


def _open(file: BinaryIO) -> RawPy:
    import rawpy

    file.seek(0)
    try:
        return rawpy.imread(_name(file) or file)
    except rawpy.LibRawFileUnsupportedError as error:
        raise UnreadableFile("not a RAW file of any camera that LibRaw knows") from error


def _name(file: BinaryIO) -> str | None:
    """Given a name, LibRaw reads only the parts it needs. rawpy takes names in UTF-8 alone."""
    name = os.fspath(getattr(file, "name", ""))
    return name if name.isprintable() else None


def read_header(file: BinaryIO) -> Metadata:
    """The date alone. It is read here, because rawpy unpacks the whole sensor before it tells."""
    file.seek(0)
    head = file.read(_HEADER_BYTES)
    if head[6:14] == b"HEAPCCDR":
        return Metadata(taken=_date_in_ciff(file, int.from_bytes(head[2:6], "little")))
    if head.startswith((b"II", b"MM")):
        exif = tiff_tags(file)
    elif head.startswith(b"\0MRM"):  # Minolta.
        exif = parse_exif(head.partition(b"\0TTW")[2][4:])
    elif head[4:12] == b"ftypcrx ":  # Canon.
        exif = parse_exif(head.partition(b"CMT2")[2])
    else:  # Fujifilm's files start with a JPEG preview, which holds the tags.
        exif = parse_exif(head.partition(b"Exif\0\0")[2])
    return Metadata(
        taken=taken(exif)
        or date_in_embedded_xmp(head)
        or _date_in_preview(file)
        # Elsewhere this tag is the time of the last edit, but RAW files are not edited.
        or date_in_tag(exif, ExifTags.Base.DateTime, ExifTags.Base.SubsecTime)
    )


def _date_in_preview(file: BinaryIO) -> float | None:
    import rawpy

    with suppress(UnreadableFile, rawpy.LibRawError, OSError, SyntaxError), _open(file) as raw:
        preview = raw.extract_thumb().data
        if isinstance(preview, bytes):
            return jpeg.read_header(io.BytesIO(preview)).taken
    return None


def _date_in_ciff(file: BinaryIO, start: int) -> float | None:
    """Canon's old CRW is a tree of folders, each of which ends with the place of its table."""
    folders = [(start, file.seek(0, os.SEEK_END) - start)]
    with suppress(struct.error):
        for start, length in itertools.islice(folders, _MAX_CIFF_FOLDERS):
            file.seek(start + max(0, length - 4))
            file.seek(start + struct.unpack("<I", file.read(4))[0])
            table = file.read(10 * struct.unpack("<H", file.read(2))[0])
            for tag, size, offset in struct.iter_unpack("<HII", table):
                if tag == _CIFF_CAPTURE_TIME:  # The camera's clock, in seconds since 1970.
                    file.seek(start + offset)
                    (seconds,) = struct.unpack("<I", file.read(4))
                    return wall_clock(datetime.fromtimestamp(seconds, UTC))
                if tag >> 8 in _CIFF_FOLDERS:
                    folders.append((start + offset, size))
    return None
