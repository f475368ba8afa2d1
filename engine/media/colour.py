"""Any colour space to 8-bit sRGB over white. It runs on reduced pictures, where it costs little."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..runtime.arrays import Floats

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

# Video, HEIC, AVIF and PNG name their colour space by the code points of ITU-T H.273.
BT2020, _CINEMA_P3, _DISPLAY_P3, _ADOBE = 9, 11, 12, -1  # Adobe's primaries have no code point.
_GAMMA_22, _LINEAR, _PQ, _HLG = 4, 8, 16, 18
SRGB = 1, 13
ADOBE_RGB = _ADOBE, _GAMMA_22
_TO_SRGB_PRIMARIES = {
    _CINEMA_P3: ((1.1575, -0.155, -0.0025), (-0.0415, 1.0456, -0.0041), (-0.018, -0.0786, 1.0966)),
    BT2020: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    _DISPLAY_P3: ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0983)),
    _ADOBE: ((1.3984, -0.3984, 0), (0, 1, 0), (0, -0.0429, 1.0429)),
}
_PAPER_WHITE_NITS = 203  # ITU-R BT.2408.
_KNEE = 0.6  # Above this share of paper white, HDR highlights roll off instead of clipping.


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """From L, LA, RGB, RGBA, CMYK or LAB, with an ICC profile that may be damaged or not fit."""
    alpha = None
    if image.mode in ("LA", "RGBA"):
        image, alpha = image.convert(image.mode[:-1]), image.getchannel("A")
    transform = _transform(profile, image.mode) if profile and image.mode != "LAB" else None
    if transform:
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCmsTransform | None:
    """None where the profile is of no use, or changes nothing."""
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except OSError, ImageCms.PyCMSError:
        return None
    if mode == "RGB":  # Most embedded profiles are one of sRGB's many spellings.
        cube = np.mgrid[0:256:17, 0:256:17, 0:256:17].reshape(3, 1, -1).transpose(1, 2, 0)
        shown = transform.apply(Image.fromarray(cube.astype(np.uint8)))
        if np.abs(np.asarray(shown) - cube).max() <= 1:
            return None
    return transform


def from_code_points(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    """Wide-gamut and HDR RGB to sRGB. Ordinary video is close enough to sRGB as it is."""
    if primaries not in _TO_SRGB_PRIMARIES and transfer not in (_LINEAR, _PQ, _HLG):
        return image
    light = _light_levels(transfer)[np.asarray(image)]
    if primaries in _TO_SRGB_PRIMARIES:
        light = light @ np.array(_TO_SRGB_PRIMARIES[primaries], np.float32).T
    if transfer in (_PQ, _HLG):
        excess = np.maximum(light - _KNEE, 0)
        light += (1 - _KNEE) * np.tanh(excess / (1 - _KNEE)) - excess
    return Image.fromarray(from_linear_light(light))


def from_linear_light(light: NDArray[Any]) -> NDArray[np.uint8]:
    """Light of any shape, where white is 1, to sRGB's 8-bit levels."""
    light = np.fmin(np.fmax(light, 0), 1)  # Unlike `clip`, these turn NaN into black.
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(signal * 255), np.uint8)


def _light_levels(transfer: int) -> Floats:
    """The light of each 8-bit level, where paper white is 1. HDR curves are ITU-R BT.2100's."""
    signal = np.linspace(0, 1, 256)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = 10_000 * ratio ** (1 / 0.1593017578125) / _PAPER_WHITE_NITS
    elif transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 / _PAPER_WHITE_NITS
    elif transfer == _LINEAR:
        light = signal
    elif transfer == _GAMMA_22:
        light = signal**2.2
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return np.asarray(light, np.float32)
