"""What a picture says about itself. Damaged metadata never costs the picture."""

from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO, Literal

from PIL import ExifTags, Image

from .colour import ADOBE_RGB, SRGB
from .framing import TURNS
from .timestamps import parse_moment, wall_clock
from .xmp import date_in_embedded_xmp

_DATES = (
    (ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal),
    (ExifTags.Base.DateTimeDigitized, ExifTags.Base.SubsecTimeDigitized),
)
_UNCALIBRATED = 0xFFFF


@dataclass(frozen=True, slots=True)
class Metadata:
    orientation: int = 1
    taken: float | None = None
    profile: bytes | None = None  # ICC.
    code_points: tuple[int, int] = SRGB  # Primaries and transfer; they count without a profile.


def read_metadata(image: Image.Image) -> Metadata:
    """From the header alone: `getexif` may decode the picture, and obeys XMP, unlike viewers."""
    exif = image.getexif() if image.format == "TIFF" else parse_exif(image.info.get("exif"))
    nclx = image.info.get("nclx_profile")
    code_points = (nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None
    return metadata_from(exif, image.info.get("xmp"), image.info.get("icc_profile"), code_points)


def metadata_from(
    exif: Image.Exif,
    xmp: bytes | None = None,
    profile: bytes | None = None,
    code_points: tuple[int, int] | None = None,
    can_turn: bool = True,
) -> Metadata:
    """`can_turn` is false where EXIF's orientation does not count, or has been applied already."""
    orientation = 1
    with suppress(Exception):  # Pillow parses tags when asked, and fails in many ways.
        if can_turn and exif.get(ExifTags.Base.Orientation) in TURNS:
            orientation = int(exif[ExifTags.Base.Orientation])
        # Cameras set to Adobe RGB embed no profile, and say so like this.
        is_other = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED
        if is_other and exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex] == "R03":
            code_points = code_points or ADOBE_RGB
    profile = profile if isinstance(profile, bytes) else None
    return Metadata(orientation, taken(exif, xmp), profile or None, code_points or SRGB)


def parse_exif(data: bytes | None) -> Image.Exif:
    exif = Image.Exif()
    with suppress(Exception):
        exif.load(data or b"")
    return exif


def tiff_tags(file: BinaryIO, offset: int | None = None) -> Image.Exif:
    """Of a TIFF's first picture or the one at `offset`, whether or not Pillow knows its layout."""
    tags = Image.Exif()
    with suppress(Exception):
        file.seek(0)
        header = file.read(16)
        tags.endian = "<" if header.startswith(b"II") else ">"
        tags.bigtiff = b"+" in header[2:4]
        # The mark is not checked, because Olympus and Panasonic put their own in its place.
        first = header[8:16] if tags.bigtiff else header[4:8]
        order: Literal["little", "big"] = "little" if tags.endian == "<" else "big"
        tags.load_from_fp(file, offset or int.from_bytes(first, order))
    return tags


def taken(exif: Image.Exif, xmp: bytes | None = None) -> float | None:
    """By EXIF, or else by XMP, which a TIFF keeps among its tags."""
    for tag, fraction_tag in _DATES:
        if (moment := date_in_tag(exif, tag, fraction_tag)) is not None:
            return moment
    with suppress(Exception):
        packet = xmp or exif.get(ExifTags.Base.XMLPacket)
        packet = packet[0] if isinstance(packet, tuple) else packet
        if packet:
            return date_in_embedded_xmp(packet.encode() if isinstance(packet, str) else packet)
    return None


def date_in_tag(exif: Image.Exif, tag: int, fraction_tag: int) -> float | None:
    with suppress(Exception):
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        text = (tags.get(tag) or exif[tag])[:19].strip(" \0")
        digits = str(tags.get(fraction_tag)).strip(" \0")  # They tell a burst's shots apart.
        if moment := parse_moment(f"{text}.{digits}" if digits.isdecimal() else text):
            return wall_clock(moment)
    return None
