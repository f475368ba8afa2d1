"""Open a user's file with FFmpeg, which may then read that file and nothing else."""

from typing import BinaryIO

import av
from av.container import InputContainer

from .formats import VIDEO_FORMATS

MAX_FRAME_PIXELS = 70_000_000  # Twice 8K. A decoder holds a dozen frames or more.

_OPTIONS = {
    "format_whitelist": ",".join(VIDEO_FORMATS),
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_FRAME_PIXELS),
}


def open_container(file: BinaryIO) -> InputContainer:
    file.seek(0)
    return av.open(file, "r", options=_OPTIONS)
