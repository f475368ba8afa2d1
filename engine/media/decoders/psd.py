"""Photoshop's merged picture, which it has already laid over white."""

import io
import os
import struct
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from ..colour import from_linear_light
from ..framing import Request
from ..metadata import Metadata, metadata_from, parse_exif
from .common import open_header
from .decoded import Decoded

_HEADER = struct.Struct(">4xH6xHIIHH")  # Version, channels, height, width, bits, colour mode.
_LARGE_FORMAT = 2  # The version of PSB, whose lengths are twice as wide.
_MODES = {1: "L", 3: "RGB", 4: "CMYK", 8: "L", 9: "LAB"}
_SAMPLES = {8: "u1", 16: ">u2", 32: ">f4"}
_PROFILE, _EXIF, _XMP = 1039, 1058, 1060
_RAW, _PACKBITS = 0, 1


def decode(file: BinaryIO, request: Request) -> Decoded:
    version, channels, height, width, bits, colour_mode = _HEADER.unpack(file.read(_HEADER.size))
    framing = request.framing((width, height))
    metadata = read_header(file)
    if version != _LARGE_FORMAT and bits <= 8:
        image = open_header("PSD", file)
        return Decoded.whole(
            image.convert("RGB") if image.mode == "RGBA" else image, framing, metadata
        )
    # Pillow reads neither deep nor large-format files.
    length_bytes = 4 if version == _LARGE_FORMAT else 2
    _skip_to_resources(file)
    _skip_section(file)
    _skip_section(file, 2 * length_bytes)  # The layers.
    compression = int.from_bytes(file.read(2))
    if compression not in (_RAW, _PACKBITS) or colour_mode not in _MODES or bits not in _SAMPLES:
        raise SyntaxError("its compression, colour mode or depth is unknown")
    mode, row_bytes = _MODES[colour_mode], width * bits // 8
    lengths = [row_bytes * height] * channels
    if compression == _PACKBITS:
        rows = np.frombuffer(file.read(channels * height * length_bytes), f">u{length_bytes}")
        lengths = rows.reshape(channels, height).sum(axis=1).tolist()
    planes = []
    for band in range(Image.getmodebands(mode)):
        data = file.read(lengths[band])
        if compression == _PACKBITS:
            data = Image.frombytes("L", (row_bytes, height), data, "packbits", "L").tobytes()
        samples = np.frombuffer(data, _SAMPLES[bits]).reshape(height, width)
        levels = from_linear_light(samples) if bits == 32 else samples >> (bits - 8)
        planes.append(Image.fromarray((255 - levels if mode == "CMYK" else levels).astype("u1")))
    if bits == 32:  # The profile describes the linear light, which is gone.
        metadata = replace(metadata, profile=None)
    return Decoded.whole(Image.merge(mode, planes), framing, metadata)


def read_header(file: BinaryIO) -> Metadata:
    _skip_to_resources(file)
    section = io.BytesIO(file.read(int.from_bytes(file.read(4))))
    resources = {}
    while len(start := section.read(7)) == 7:  # A mark, a number, and the length of a name.
        section.read(start[6] | 1)  # Names and data are padded to an even length.
        length = int.from_bytes(section.read(4))
        resources[int.from_bytes(start[4:6])] = section.read(length)
        section.read(length % 2)
    exif = parse_exif(resources.get(_EXIF))
    return metadata_from(exif, resources.get(_XMP), resources.get(_PROFILE), can_turn=False)


def _skip_to_resources(file: BinaryIO) -> None:
    file.seek(_HEADER.size)
    _skip_section(file)  # The palette.


def _skip_section(file: BinaryIO, length_bytes: int = 4) -> None:
    file.seek(int.from_bytes(file.read(length_bytes)), os.SEEK_CUR)
