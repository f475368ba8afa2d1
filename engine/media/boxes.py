"""The boxes that AVIF and JPEG XL files are made of (ISO/IEC 14496-12)."""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO


def boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each box's type and the length of its body, with `file` at the start of that body."""
    end, position = file.seek(0, os.SEEK_END), 0
    while position + 8 <= end:
        file.seek(position)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            size = int.from_bytes(file.read(8))
        position = min(position + size, end) if size else end  # The last box may state no size.
        if position < file.tell():
            return
        yield kind, position - file.tell()


def box_body(file: BinaryIO, wanted: bytes) -> bytes:
    """Of the first box of that type, and empty where there is none."""
    return next((file.read(length) for kind, length in boxes(file) if kind == wanted), b"")
