"""The still formats that only FFmpeg reads."""

from typing import BinaryIO

import numpy as np
from PIL import Image

from ..colour import from_linear_light
from ..file_types import MAX_PIXELS
from ..framing import Request
from ..metadata import Metadata
from .decoded import Decoded

CODECS = {
    "DPX": "dpx",
    "FITS": "fits",
    "JPEG-LS": "jpegls",
    "OpenEXR": "exr",
    "PAM": "pam",
    "PFM": "pfm",
    "Radiance": "hdr",
    "XWD": "xwd",
}
_FITS_CARD_BYTES = 80  # The decoder expects the first card of the header to have been read.
_LINEAR_LIGHT = ("OpenEXR", "PFM", "Radiance")


def decode(name: str, file: BinaryIO, request: Request) -> Decoded:
    import av

    decoder = av.CodecContext.create(CODECS[name], "r")
    decoder.options = {"max_pixels": str(MAX_PIXELS)}
    decoder.thread_count = 1
    file.seek(_FITS_CARD_BYTES if name == "FITS" else 0)
    (frame,) = decoder.decode(av.Packet(file.read()))
    assert isinstance(frame, av.VideoFrame)
    framing = request.framing((frame.width, frame.height))
    if name not in _LINEAR_LIGHT:
        return Decoded.whole(Image.fromarray(frame.to_ndarray(format="rgba")), framing, Metadata())
    samples = np.asarray(frame.to_ndarray(format="rgba64le"), np.uint16)
    # The colours are multiplied by alpha already, so white shows through by the share that is left.
    over_white = np.minimum(samples[..., :3].astype(np.uint32) + ~samples[..., 3:], 65535)
    levels = from_linear_light(np.linspace(0, 1, 65536))
    return Decoded.whole(Image.fromarray(levels[over_white]), framing, Metadata())
