"""The formats whose headers Pillow reads, each by its quickest way."""

import warnings
from importlib import import_module
from typing import BinaryIO

from PIL import ExifTags, Image, ImageFile

from ..file_types import MAX_PIXELS, SIDE
from ..framing import Request
from ..metadata import Metadata, metadata_from, read_metadata, tiff_tags
from ..xmp import date_in_embedded_xmp
from . import vips
from .decoded import Decoded

# Pillow's own limit refuses a 200 MP photo. It fails at twice this number, and warns above it.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", module=r"PIL\.|pillow_")

# An embedded preview may fall this far short of the size asked for: iPhones write 320 x 240.
PREVIEW_SHARE = 7 / 8

_PLUGINS = {  # Pillow's own names.
    "AVIF": "Avif",
    "BLP": "Blp",
    "BMP": "Bmp",
    "CUR": "Cur",
    "DCX": "Dcx",
    "DDS": "Dds",
    "DIB": "Dib",
    "FLIC": "Fli",
    "FTEX": "Ftex",
    "GIF": "Gif",
    "GIMP brush": "Gbr",
    "ICNS": "Icns",
    "ICO": "Ico",
    "JPEG 2000": "Jpeg2K",
    "MSP": "Msp",
    "PCX": "Pcx",
    "Pixar": "Pixar",
    "PNM": "Ppm",
    "PSD": "Psd",
    "QOI": "Qoi",
    "SGI": "Sgi",
    "Sun raster": "Sun",
    "TGA": "Tga",
    "TIFF": "Tiff",
    "WebP": "WebP",
    "XBM": "Xbm",
    "XPM": "Xpm",
}
_GIF_XMP_BYTES = 1 << 18  # Adobe's programs put it before the first frame.


def open_header(name: str, file: BinaryIO) -> ImageFile.ImageFile:
    """Unlike `Image.open`, this imports one plugin and keeps the decoder's reason for a refusal."""
    plugin = _PLUGINS[name]
    file.seek(0)
    module = import_module(f"PIL.{'Bmp' if plugin == 'Dib' else plugin}ImagePlugin")
    image: ImageFile.ImageFile = getattr(module, f"{plugin}ImageFile")(file)
    return image


def read_header(name: str, file: BinaryIO) -> Metadata:
    return read_metadata(open_header(name, file))


def read_gif_header(file: BinaryIO) -> Metadata:
    """Pillow passes over a GIF's XMP, which is stored as plain text."""
    file.seek(0)
    return Metadata(taken=date_in_embedded_xmp(file.read(_GIF_XMP_BYTES)))


def read_tiff_header(file: BinaryIO) -> Metadata:
    tags = tiff_tags(file)
    return metadata_from(tags, profile=tags.get(ExifTags.Base.InterColorProfile))


def read_heic_header(file: BinaryIO) -> Metadata:
    from pillow_heif import HeifImageFile

    return read_metadata(HeifImageFile(file))


def decode_gif(file: BinaryIO, request: Request) -> Decoded:
    metadata = read_gif_header(file)
    image = open_header("GIF", file)
    return Decoded.whole(image, request.framing(image.size), metadata)


def decode(name: str, file: BinaryIO, request: Request) -> Decoded:
    image = open_header(name, file)
    metadata = read_metadata(image)
    framing = request.framing(image.size, metadata.orientation)
    if name == "WebP" and image.width * image.height > 4 * SIDE**2:
        scale = min(1, 2 * max(framing.least[0] / image.width, framing.least[1] / image.height))
        if scale < 1 and min(image.size) * scale >= 1:
            return vips.reduce(vips.load("webp", file, scale=scale), framing, metadata)
    image.load()  # An icon learns its true size and mode only now.
    return Decoded.whole(image, framing, metadata)


def decode_tiff(file: BinaryIO, request: Request) -> Decoded:
    metadata = read_tiff_header(file)
    try:
        image = open_header("TIFF", file)
        framing = request.framing(image.size)  # Pillow turns a TIFF itself.
        is_planar = image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2
        is_usual = image.mode not in ("F", "I") and not is_planar  # Pillow garbles or clips these.
        if is_usual and image.width * image.height <= vips.STREAM_PIXELS:
            image.load()
            return Decoded.whole(image, framing, metadata)
    except SyntaxError, OSError, ValueError:
        pass  # libtiff knows more layouts, and has the last word.
    streamed = vips.load("tiff", file)
    framing = request.framing((streamed.width, streamed.height), metadata.orientation)
    return vips.reduce(streamed, framing, metadata)


def decode_heic(file: BinaryIO, request: Request) -> Decoded:
    from pillow_heif import HeifImageFile

    image = HeifImageFile(file)
    metadata = read_metadata(image)
    framing = request.framing(image.size)  # libheif turns it.
    # The plugin takes a thumbnail only if its shape, crop, turn and profile are the picture's.
    width, height = framing.least
    image.draft(None, (int(width * PREVIEW_SHARE), int(height * PREVIEW_SHARE)))
    image.load()
    return Decoded.whole(image, framing, metadata)


def decode_jpeg_2000(file: BinaryIO, request: Request) -> Decoded:
    image = open_header("JPEG 2000", file)
    (width, height), metadata = image.size, read_metadata(image)
    framing = request.framing(image.size, metadata.orientation)
    for halvings in (4, 3, 2, 1):
        step = 2**halvings
        # Pillow rounds the reduced size where OpenJPEG rounds up, and fails if they disagree.
        is_agreed = all(-length % step <= step / 2 for length in (width, height))
        if is_agreed and width / step >= framing.least[0] and height / step >= framing.least[1]:
            reduced = open_header("JPEG 2000", file)
            reduced.reduce = halvings  # type: ignore[method-assign, assignment]
            try:
                reduced.load()
            except OSError:  # The file holds fewer levels.
                continue
            return Decoded(
                reduced.copy(), framing.box_in((width / step, height / step)), framing, metadata
            )
    return Decoded.whole(open_header("JPEG 2000", file), framing, metadata)
