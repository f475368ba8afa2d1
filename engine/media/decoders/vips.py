"""libvips, which shrinks rows as they arrive: for huge pictures, PNG, and unusual TIFF samples."""

import io
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from ..framing import Framing
from ..metadata import Metadata, metadata_from, parse_exif
from .decoded import Decoded, outer, rough_factor, shrunk_box

STREAM_PIXELS = 30_000_000  # Above this, a picture is not held whole where that can be helped.

VipsImage = Any  # pyvips makes its methods at run time.
_WHITES = {"uchar": 2**8 - 1, "char": 2**7 - 1, "ushort": 2**16 - 1, "short": 2**15 - 1}


def load(kind: str, file: BinaryIO, **options: float) -> VipsImage:
    """Read the header with the loader for `kind` and no other."""
    import pyvips

    pyvips.cache_set_max(0)  # It would keep files open, and their pixels in memory.
    pyvips.concurrency_set(1)  # Workers run side by side already.
    if isinstance(file, io.BytesIO):
        source = pyvips.Source.new_from_memory(file.getvalue())
    else:
        io.FileIO(file.fileno(), closefd=False).seek(0)  # The buffered object may only pretend to.
        source = pyvips.Source.new_from_descriptor(file.fileno())
    tolerance = "none" if kind == "jpeg" else "truncated"
    loader = getattr(pyvips.Image, f"{kind}load_source")
    return loader(source, access="sequential", fail_on=tolerance, **options)


def read_metadata(image: VipsImage) -> Metadata:
    """All but the orientation, which some loaders apply and others leave."""
    exif, xmp, profile = (
        image.get(field) if image.get_typeof(field) else None
        for field in ("exif-data", "xmp-data", "icc-profile-data")
    )
    return metadata_from(parse_exif(exif), xmp, profile, can_turn=False)


def reduce(image: VipsImage, framing: Framing, metadata: Metadata) -> Decoded:
    box = framing.box_in((image.width, image.height))
    left, top, right, bottom = outer(box)
    image = image.crop(left, top, right - left, bottom - top)
    if image.interpretation in ("lab", "labq", "labs"):
        image = image.colourspace("srgb")
    white = _WHITES.get(image.format)
    mode = "CMYK" if image.interpretation == "cmyk" else "RGB" if image.bands > 2 else "L"
    if white and mode != "CMYK" and image.bands > len(mode):
        mode += "A"
    image = image.extract_band(0, n=len(mode))
    factor = rough_factor(box, framing)
    if factor > 1:
        if mode.endswith("A"):  # Colours under transparency must not leak into their neighbours.
            image = _shrink(image.premultiply(max_alpha=white), factor)
            image = image.unpremultiply(max_alpha=white)
        else:
            image = _shrink(image, factor)
    samples = image.numpy()
    if samples.dtype != np.uint8:
        samples = np.nan_to_num(samples.astype(np.float32), posinf=0).clip(0)
        samples = np.rint((samples / (white or _white(samples))).clip(0, 1) * 255).astype(np.uint8)
    small = Image.frombytes(mode, (image.width, image.height), samples.tobytes())
    return Decoded(small, shrunk_box(box, factor), framing, metadata)


def _shrink(image: VipsImage, factor: int) -> VipsImage:
    return image.shrinkv(factor, ceil=True).shrinkh(factor, ceil=True)


def _white(samples: np.ndarray) -> float:
    """Floats run from 0 to 1, with highlights above. Instruments write counts of any size."""
    return 1.0 if samples.mean() <= 2 else max(255.0, float(samples.max()))
