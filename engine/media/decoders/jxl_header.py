"""The size that a JPEG XL file claims (ISO/IEC 18181), which its plugin tells only by decoding."""

import os
import struct
from typing import BinaryIO

from ..framing import Size

_SIGNATURE = b"\xff\x0a"
_RATIOS = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def jxl_size(file: BinaryIO) -> Size:
    bits = int.from_bytes(_codestream_start(file)[len(_SIGNATURE) :], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def length() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height = length()
    ratio = _RATIOS[take(3)]
    return (height * ratio[0] // ratio[1] if ratio else length()), height


def _codestream_start(file: BinaryIO) -> bytes:
    start = file.read(16)
    if start.startswith(_SIGNATURE):
        return start
    file.seek(0)
    start = b""
    while len(start) < 16:  # The codestream is in one box, or in pieces that follow a counter.
        size, kind = struct.unpack(">I4s", file.read(8))
        size = struct.unpack(">Q", file.read(8))[0] - 16 if size == 1 else size - 8
        if size < 0:  # The last box may run to the end of the file.
            size = 1 << 32
        body = file.read(min(size, 20))
        file.seek(size - len(body), os.SEEK_CUR)
        start += {b"jxlc": body, b"jxlp": body[4:]}.get(kind, b"")
    return start
