"""What a picture says about itself. Damaged metadata never costs the picture."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from PIL import ExifTags, Image

from .colour import ADOBE_RGB, SRGB
from .framing import TURNS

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
    """From the header alone: `getexif` would decode a PNG, and obey XMP, which viewers ignore."""
    exif = image.getexif() if image.format == "TIFF" else parse_exif(image.info.get("exif"))
    orientation, code_points = 1, SRGB
    with suppress(Exception):  # Pillow parses tags when asked, and fails in many ways.
        if exif.get(ExifTags.Base.Orientation) in TURNS:
            orientation = int(exif[ExifTags.Base.Orientation])
        # Cameras set to Adobe RGB embed no profile, and say so like this.
        is_other = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == _UNCALIBRATED
        if is_other and exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex] == "R03":
            code_points = ADOBE_RGB
    if nclx := image.info.get("nclx_profile"):
        code_points = nclx["color_primaries"], nclx["transfer_characteristics"]
    profile = image.info.get("icc_profile")
    return Metadata(
        orientation, taken(exif), profile if isinstance(profile, bytes) else None, code_points
    )


def parse_exif(data: bytes | None) -> Image.Exif:
    exif = Image.Exif()
    with suppress(Exception):
        exif.load(data or b"")
    return exif


def taken(exif: Image.Exif) -> float | None:
    for tag, fraction_tag in _DATES:
        with suppress(Exception):
            tags = exif.get_ifd(ExifTags.IFD.Exif)
            text = (tags.get(tag) or exif[tag])[:19].replace(":", "-", 2)
            digits = str(tags.get(fraction_tag)).strip(" \0")  # They tell a burst's shots apart.
            return wall_clock(
                datetime.fromisoformat(f"{text}.{digits}" if digits.isdecimal() else text)
            )
    return None


def wall_clock(moment: datetime) -> float | None:
    was_never_set = moment.date().isoformat() in ("1904-01-01", "1970-01-01")
    return None if was_never_set else moment.replace(tzinfo=UTC).timestamp()
