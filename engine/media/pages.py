"""Every page or frame of a picture file at full size, with the way in which it was compressed."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin

from ..runtime.arrays import Pixels
from .colour import to_srgb
from .decoders.common import open_header
from .files import open_regular
from .framing import TURNS, Size
from .picture import decode_picture, open_picture

# Pillow shows all that these formats hold. Another format may have layers or data that it hides.
_FULLY_KNOWN = ("WebP", "GIF", "TIFF", "BMP", "AVIF")

# Stands in for the lossy formats and videos, whose own encoders we cannot run as they were run.
ORDINARY_LOSS: Mapping[str, Any] = {"quality": 70}
FULL_SIZE = 1 << 20
_TIFF_JPEG = ("jpeg", "tiff_jpeg")


@dataclass(frozen=True)
class Page:
    pixels: Pixels
    jpeg_options: Mapping[str, Any] = field(default_factory=dict)  # Empty where nothing is lost.
    alpha: Pixels | None = None  # As a grey picture, where the page is not opaque.
    shown_ms: float = 0  # For a frame of an animation.
    orientation: int = 1  # EXIF's, of a JPEG file. The pixels here are upright.

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def is_lossless(self) -> bool:
        return not self.jpeg_options

    @property
    def is_jpeg(self) -> bool:
        """Whether `compress` repeats the real compression, and does not only resemble it."""
        return "qtables" in self.jpeg_options

    def stored_like(self, other: Page) -> Page:
        """Turned as `other` lies in its file, where its blocks begin at the top left."""
        if other.orientation not in TURNS:
            return self
        back = {6: 8, 8: 6}.get(other.orientation, other.orientation)  # The rest undo themselves.
        turned = Image.fromarray(self.pixels).transpose(TURNS[back])
        return replace(self, pixels=np.asarray(turned))

    def compress(self, pixels: Pixels) -> Pixels:
        """Other pixels, as they would be after saving them as this page was saved."""
        if self.is_lossless:
            return pixels
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", **self.jpeg_options)
        return np.asarray(Image.open(file, formats=["JPEG"]))


@contextmanager
def open_image(path: str) -> Iterator[tuple[str, Image.Image | None]]:
    """The name of the file's format, and Pillow's image of it if that shows all that it holds."""
    with open_picture(path) as (name, file):
        image: Image.Image | None = None
        with suppress(SyntaxError, ValueError):  # Only our other decoders read this layout.
            if name == "JPEG":
                image = JpegImagePlugin.JpegImageFile(file)
            elif name == "HEIC":
                from pillow_heif import HeifImageFile

                image = HeifImageFile(file)
            elif name == "PNG":
                image = PngImagePlugin.PngImageFile(file)
            elif name in _FULLY_KNOWN:
                image = open_header(name, file)
        yield name, image


def count_pages(path: str) -> int:
    with open_image(path) as (_, image):
        return getattr(image, "n_frames", 1)


def read_pages(path: str) -> Iterator[Page]:
    """The first page is the picture that every view sees."""
    pixels = decode_picture(path, FULL_SIZE).pixels
    with open_image(path) as (name, image):
        if image is None:
            yield Page(pixels, ORDINARY_LOSS)
            return
        options = _jpeg_options(name, image, path)
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if name == "JPEG" else 1
        for number in range(getattr(image, "n_frames", 1)):
            image.seek(number)
            if number:
                pixels = np.asarray(to_srgb(image.convert("RGBA"), image.info.get("icc_profile")))
            yield Page(pixels, options, _alpha(image), image.info.get("duration", 0), orientation)


def _alpha(image: Image.Image) -> Pixels | None:
    if not image.has_transparency_data:
        return None
    alpha = image.convert("RGBA").getchannel("A")
    return None if alpha.getextrema()[0] == 255 else np.asarray(alpha.convert("RGB"))


def _jpeg_options(name: str, image: Image.Image, path: str) -> Mapping[str, Any]:
    if isinstance(image, JpegImagePlugin.JpegImageFile) and image.quantization:
        tables = [[min(step, 255) for step in table] for table in image.quantization.values()]
        return {"qtables": tables[:2], "subsampling": JpegImagePlugin.get_sampling(image)}
    if name == "WebP":
        with open_regular(path) as file:
            is_lossless = b"VP8L" in file.read(4096)
    else:
        is_lossless = name in ("PNG", "BMP", "TIFF") and image.mode != "P"
        is_lossless &= image.info.get("compression") not in _TIFF_JPEG
    return {} if is_lossless else ORDINARY_LOSS
