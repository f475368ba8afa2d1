"""What a file holds besides its picture: tags, sound, and what lies beside it.

Everything counts unless it is known to be mere bookkeeping, so a tag that we have never heard of
still keeps its file from being called spare.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from PIL import ExifTags, Image, IptcImagePlugin

from .files import open_regular
from .pages import open_image
from .xmp import embedded_packet, xmp_properties


class Holding(NamedTuple):
    what: str  # As the user would say it, such as "a capture date".
    value: str  # Equal in two files that hold the same.


DATE, CAMERA = "a capture date", "camera settings"
_WORDS = {
    "a place": r"gps|location|city|country|xyz",
    DATE: r"date.*(original|digitized|created)|creat.*(date|time)|subsec|offsettime",
    "a rating": r"rating|label|urgency",
    "keywords": r"subject$|keyword|tags",
    "a caption": r"descri|title|caption|comment|headline",
    CAMERA: r"make|model|lens|exposure|fnumber|iso|focal",
}

# What any program writes on saving, and what says how the pixels are stored.
_BOOKKEEPING_TAGS = re.compile(
    r"(Exif)?Image(Width|Length|Height)|(New)?SubfileType|BitsPerSample|Compression|Predictor"
    r"|Photometric.*|FillOrder|Strip.*|Tile.*|RowsPerStrip|SamplesPerPixel|Planar.*|ExtraSamples"
    r"|SampleFormat|ColorMap|JPEGTables|JpegIF.*|YCbCr.*|ReferenceBlackWhite|Orientation"
    r"|[XY]Resolution|ResolutionUnit|(Processing)?Software|DateTime|ExifOffset|GPSInfo|PageNumber"
    r"|ExifVersion|FlashPixVersion|ComponentsConfiguration|ColorSpace|ExifInteroperabilityOffset"
    r"|InterColorProfile|XMLPacket|GPSVersionID"
)
_BOOKKEEPING_XMP = re.compile(
    r".*(/mm/}.*|#}about|}(CreatorTool|ModifyDate|MetadataDate|format|ColorMode|ICCProfile"
    r"|Orientation|Pixel[XY]Dimension|Image(Width|Length)|[XY]Resolution|ResolutionUnit))"
)
_BOOKKEEPING_INFO = re.compile(r"Software|date:.*|exif:.*|Raw profile type exif|XML:com.adobe.xmp")
_PROGRAM_COMMENT = re.compile(rb"CREATOR: gd-jpeg|Lav[cf]\d|Created with GIMP|Compressed by jpeg")
_KNOWN_SEGMENTS = (b"JFIF", b"JFXX", b"Exif", b"ICC_PROFILE", b"Adobe", b"Ducky", b"Photoshop")
_XMP_SEGMENT = b"http://ns.adobe.com/xap/1.0/"
_BOOKKEEPING_VIDEO = re.compile(
    r"(major|minor|compatible)_\w+|encoder|handler_name|vendor_id|language|duration|bps(-\w+)?"
    r"|number_of_.*|_statistics.*|service_.*|software",
    re.IGNORECASE,
)
_IPTC_WORDS = {25: "keywords", 120: "caption", 105: "headline", 55: "date created", 90: "city"}
_TAIL_BYTES, _CHUNK_BYTES = 1 << 16, 1 << 24
_DESKTOP_TAGS = re.compile(r"user\.(xdg\.(tags|comment)|baloo\.rating)")


def digest_of(path: str, heartbeat: Callable[[], object] = lambda: None) -> str:
    """Of the whole content. `heartbeat` is called all through a long file."""
    digest = hashlib.sha256()
    if os.path.getsize(path):
        with open_regular(path) as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
                if len(chunk) == _CHUNK_BYTES:
                    heartbeat()
    return digest.hexdigest()


def _holding(name: str, value: object) -> Holding:
    words = (what for what, pattern in _WORDS.items() if re.search(pattern, name.lower()))
    digest = hashlib.sha256(ascii((name, value)).encode()).hexdigest()
    return Holding(next(words, "other tags"), digest)


def desktop_tags(path: str) -> set[Holding]:
    """What a Linux file manager keeps with the file, outside its content."""
    tags = set()
    with suppress(AttributeError, OSError):
        for name in filter(_DESKTOP_TAGS.fullmatch, os.listxattr(path)):
            tags.add(_holding(name, os.getxattr(path, name)))
    return tags


def picture_holdings(path: str) -> set[Holding]:
    with open_image(path) as (name, image):
        if image is None:
            return {Holding(f"what only its {name} format can keep", digest_of(path))}
        if name == "PNG":
            image.load()  # Its text may follow the pixels.
        found = {*_exif(image), *_xmp(image), *_notes(image), *_extras(image, path)}
        return found | set(_jpeg_segments(image, path) if name == "JPEG" else ())


def _exif(image: Image.Image) -> Iterator[Holding]:
    exif = image.getexif()
    for tags, names in (
        (exif, ExifTags.TAGS),
        (exif.get_ifd(ExifTags.IFD.Exif), ExifTags.TAGS),
        (exif.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPSTAGS),
    ):
        for tag, value in tags.items():
            name = names.get(tag, str(tag))
            is_blank = isinstance(value, str) and not value.strip(" \0")
            if not (_BOOKKEEPING_TAGS.fullmatch(name) or is_blank):
                yield _holding(name, value)


def _xmp(image: Image.Image) -> Iterator[Holding]:
    if packet := image.info.get("xmp"):
        packet = packet.encode() if isinstance(packet, str) else packet
        properties = xmp_properties(embedded_packet(packet))
        for name, value in [("xmp", packet)] if properties is None else properties:
            if not _BOOKKEEPING_XMP.fullmatch(name):
                yield _holding(name.rpartition("}")[2], value)


def _notes(image: Image.Image) -> Iterator[Holding]:
    for key, text in getattr(image, "text", {}).items():
        if not _BOOKKEEPING_INFO.fullmatch(key):
            yield _holding(key, str(text))
    comment = image.info.get("comment")
    if isinstance(comment, bytes) and not _PROGRAM_COMMENT.match(comment):
        yield _holding("comment", comment)
    for (record, field), value in (IptcImagePlugin.getiptcinfo(image) or {}).items():  # type: ignore[arg-type]
        for item in value if isinstance(value, list) else [value]:
            if record == 2 and field:  # The rest describes the record itself.
                yield _holding(_IPTC_WORDS.get(field, f"iptc {field}"), item)


def _extras(image: Image.Image, path: str) -> Iterator[Holding]:
    """What our 8-bit sRGB pixels leave out."""
    profile = image.info.get("icc_profile")
    if isinstance(profile, bytes) and b"sRGB" not in profile.replace(b"\0", b""):
        yield Holding("a wider range of colours", hashlib.sha256(profile).hexdigest())
    bits = image.info.get("bit_depth") or image.getexif().get(ExifTags.Base.BitsPerSample, 8)
    if image.format == "PNG":
        with open_regular(path) as file:
            bits = file.read(25)[24]
    if max(bits if isinstance(bits, tuple) else [bits]) > 8:
        yield Holding("more than 8 bits a colour", digest_of(path))  # Those are never compared.
    if image.mode == "CMYK":
        yield Holding("colours separated for print", image.mode)
    for kind, content, *_ in getattr(image, "private_chunks", ()):
        yield _holding(ascii(kind), content)
    if image.info.get("depth_images") or image.info.get("aux"):
        yield Holding("a depth or gain map", digest_of(path))


def _jpeg_segments(image: Image.Image, path: str) -> Iterator[Holding]:
    has_more_pictures = False
    for marker, content in getattr(image, "applist", ()):
        has_more_pictures |= content.startswith(b"MPF\0")
        if marker != "COM" and not content.startswith((*_KNOWN_SEGMENTS, _XMP_SEGMENT, b"MPF\0")):
            yield _holding(marker, content)
    with open_regular(path) as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        tail = file.read()
    if has_more_pictures or not tail.rstrip(b"\0").endswith(b"\xff\xd9"):
        yield Holding("a clip or more pictures", hashlib.sha256(tail).hexdigest())


def video_holdings(path: str) -> set[Holding]:
    """Sound counts by its channels alone. Whether it is the same sound takes a comparison."""
    from .containers import open_container

    with open_regular(path) as file, open_container(file) as container:
        found = {
            _holding(name.lower(), value)
            for tags in (container.metadata, *(stream.metadata for stream in container.streams))
            for name, value in tags.items()
            if not _BOOKKEEPING_VIDEO.fullmatch(name)
        }
        found |= {Holding("chapters", ascii(one["metadata"])) for one in container.chapters()}
        for number, sound in enumerate(container.streams.audio):
            channels = sound.cctx.channels if sound.cctx else 1
            found |= {Holding("sound", f"{number} {channel}") for channel in range(channels)}
        others = [*container.streams.video[1:], *container.streams.subtitles]
        others += [*container.streams.data, *container.streams.attachments]
        digests = {stream.index: hashlib.sha256() for stream in others}
        for packet in container.demux(*others) if others else ():
            assert packet.stream
            digests[packet.stream.index].update(bytes(packet))
        for stream in others:
            what = "subtitles" if stream.type == "subtitle" else "more tracks"
            found.add(Holding(what, digests[stream.index].hexdigest()))
    return found
