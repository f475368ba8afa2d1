"""The formats whose headers Pillow reads, each by its quickest way."""

import io
import warnings
from importlib import import_module
from typing import BinaryIO

from PIL import ExifTags, Image, ImageFile

from ...errors import UnreadableFile
from ..framing import Request
from ..kinds import MAX_PIXELS, SIDE, check_size
from ..metadata import Metadata, read_metadata
from . import vips
from .decoded import Decoded

# Pillow's own limit refuses a 200 MP photo. It fails at twice this number, and warns above it.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", module=r"PIL\.|pillow_")

# An embedded preview may fall this far short of the size asked for: iPhones write 320 x 240.
PREVIEW_SHARE = 7 / 8

_PLUGINS = {
    "AVIF": "Avif",
    "BMP": "Bmp",
    "GIF": "Gif",
    "ICO": "Ico",
    "JPEG 2000": "Jpeg2K",
    "PNG": "Png",
    "PNM": "Ppm",
    "PSD": "Psd",
    "QOI": "Qoi",
    "TIFF": "Tiff",
    "WebP": "WebP",
}


def open_header(name: str, file: BinaryIO) -> ImageFile.ImageFile:
    """Unlike `Image.open`, this imports one plugin and keeps the decoder's reason for a refusal."""
    plugin = _PLUGINS[name]
    file.seek(0)
    module = import_module(f"PIL.{plugin}ImagePlugin")
    image: ImageFile.ImageFile = getattr(module, f"{plugin}ImageFile")(file)
    return image


def decode(name: str, file: BinaryIO, request: Request) -> Decoded:
    image = open_header(name, file)
    metadata = read_metadata(image)
    framing = request.framing(image.size, metadata.orientation)
    if name == "PNG":  # libvips is nearly twice as quick, and right about every kind of tRNS.
        return vips.reduce(vips.load("png", file), framing, metadata)
    if name == "WebP" and image.width * image.height > 4 * SIDE**2:
        scale = min(1, 2 * max(framing.least[0] / image.width, framing.least[1] / image.height))
        if scale < 1 and min(image.size) * scale >= 1:
            return vips.reduce(vips.load("webp", file, scale=scale), framing, metadata)
    return Decoded.whole(image, framing, metadata)


def decode_tiff(file: BinaryIO, request: Request) -> Decoded:
    metadata = None
    try:
        image = open_header("TIFF", file)
        metadata = read_metadata(image)
        framing = request.framing(image.size)  # Pillow turns a TIFF itself.
        is_planar = image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2
        is_usual = image.mode not in ("F", "I") and not is_planar  # Pillow garbles or clips these.
        if is_usual and image.width * image.height <= vips.STREAM_PIXELS:
            image.load()
            return Decoded.whole(image, framing, metadata)
    except (SyntaxError, OSError, ValueError):
        pass  # libtiff knows more layouts, and has the last word.
    streamed = vips.load("tiff", file)
    if metadata is None:
        fields = streamed.get_fields()
        profile = streamed.get("icc-profile-data") if "icc-profile-data" in fields else None
        metadata = Metadata(streamed.get("orientation"), None, profile)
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


def decode_psd(file: BinaryIO, request: Request) -> Decoded:
    """The merged picture, which Photoshop has already laid over white."""
    header = file.read(26)
    if header[4:6] != b"\x00\x01" or header[23] > 16:
        raise UnreadableFile("a large-format (PSB) or 32-bit Photoshop file, which cannot be read")
    image = _deep_psd(header + file.read()) if header[23] == 16 else open_header("PSD", file)
    metadata = read_metadata(image)
    framing = request.framing(image.size)
    return Decoded.whole(image.convert("RGB") if image.mode == "RGBA" else image, framing, metadata)


def _deep_psd(data: bytes) -> Image.Image:
    """Pillow reads 8 bits only, and FFmpeg no profile, so each gives what it can."""
    import av

    described = open_header("PSD", io.BytesIO(data[:23] + b"\x08" + data[24:]))
    check_size(*described.size)
    (frame,) = av.CodecContext.create("psd", "r").decode(av.Packet(data))
    assert isinstance(frame, av.VideoFrame)
    image = Image.fromarray(frame.to_ndarray(format="gray" if described.mode == "L" else "rgb24"))
    image.info = described.info
    return image
