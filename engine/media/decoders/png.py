"""PNG through libvips, which is nearly twice as quick as Pillow and right about every tRNS.

The chunks are read here, because Pillow refuses a picture for the sake of a large or damaged
comment, and sees neither cICP nor the metadata that follows the pixels.
"""

import io
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from ..framing import Request
from ..metadata import Metadata, metadata_from, parse_exif
from . import vips
from .decoded import Decoded

_SIGNATURE_BYTES = 8
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_MAX_METADATA_BYTES = 16 << 20  # Of one chunk, as it is stored or inflated.
_KEYWORD_BYTES = 80
_TEXT_KEYWORDS = {
    b"XML:com.adobe.xmp": "xmp",
    b"Raw profile type xmp": "xmp",
    b"Raw profile type exif": "exif",
    b"Raw profile type APP1": "exif",
}


def decode(file: BinaryIO, request: Request) -> Decoded:
    import pyvips

    file.seek(_SIGNATURE_BYTES)
    kind, width, height = struct.unpack(">4x4sII", file.read(16))
    if kind != b"IHDR":
        raise SyntaxError("its header is missing")
    metadata = read_header(file)
    framing = request.framing((width, height), metadata.orientation)
    try:
        return vips.reduce(vips.load("png", file), framing, metadata)
    except pyvips.Error:  # libvips has limits of its own for metadata.
        return vips.reduce(vips.load("png", _pixels_only(file)), framing, metadata)


def read_header(file: BinaryIO) -> Metadata:
    found: dict[str, bytes] = {}
    is_past_pixels, can_turn = False, True
    for kind, length in _chunks(file):
        if kind == b"IDAT":
            is_past_pixels = True
        elif length <= _MAX_METADATA_BYTES:
            with suppress(zlib.error, ValueError, IndexError):
                if (entry := _metadata_in(kind, length, file)) and entry[0] not in found:
                    found[entry[0]] = entry[1]
                    if entry[0] == "exif":  # Viewers turn a picture only by an early eXIf chunk.
                        can_turn = kind == b"eXIf" and not is_past_pixels
    code_points = found.get("code points", b"")
    has_code_points = len(code_points) == 4  # They overrule a profile.
    return metadata_from(
        parse_exif(found.get("exif")),
        found.get("xmp"),
        None if has_code_points else found.get("profile"),
        (code_points[0], code_points[1]) if has_code_points else None,
        can_turn,
    )


def _metadata_in(kind: bytes, length: int, file: BinaryIO) -> tuple[str, bytes] | None:
    if kind == b"eXIf":
        return "exif", file.read(length)
    if kind == b"cICP":
        return "code points", file.read(length)
    if kind == b"iCCP":
        return "profile", _inflated(file.read(length).partition(b"\0")[2][1:])
    if kind not in _TEXT_CHUNKS:
        return None
    keyword, _, text = file.read(min(length, _KEYWORD_BYTES)).partition(b"\0")
    if keyword not in _TEXT_KEYWORDS:
        return None
    text += file.read(max(0, length - _KEYWORD_BYTES))
    if kind == b"zTXt":
        text = _inflated(text[1:])
    elif kind == b"iTXt":
        is_compressed, text = text[0], text[2:].split(b"\0", 2)[2]
        text = _inflated(text) if is_compressed else text
    if keyword.startswith(b"Raw profile"):  # ImageMagick writes a name, a length, and then hex.
        text = bytes.fromhex(text.split(None, 2)[2].decode())
    return _TEXT_KEYWORDS[keyword], text


def _inflated(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, _MAX_METADATA_BYTES)


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each whole chunk's type and length, with `file` at the start of its data."""
    end, position, kind = file.seek(0, os.SEEK_END), _SIGNATURE_BYTES, b""
    while position + 12 <= end and kind != b"IEND":
        file.seek(position)
        length, kind = struct.unpack(">I4s", file.read(8))
        position += length + 12
        if position > end or not kind.isalpha():
            return
        yield kind, length


def _pixels_only(file: BinaryIO) -> io.BytesIO:
    file.seek(0)
    copy = io.BytesIO()
    copy.write(file.read(_SIGNATURE_BYTES))
    for kind, length in _chunks(file):
        if kind in _PIXEL_CHUNKS:
            file.seek(-8, os.SEEK_CUR)
            copy.write(file.read(length + 12))
    return copy
