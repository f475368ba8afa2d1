"""The edge view: patterns, textures and outlines, whatever their colour and contrast."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...runtime.arrays import Floats, Pixels
from .. import inputs
from ..definition import Definition, Scale
from .intensity_1 import MOBILENET

if TYPE_CHECKING:
    from torch import nn

_SIDE = 176
PATTERN_GRID = _SIDE // 16
_REACH = 25  # The pixels around each one that it is compared with, across and down.
_NOISE = 8  # Differences much weaker than this are not raised to full strength.


def _build(weights: Path) -> nn.Module:
    from ...networks.mobilenet import Pattern

    return Pattern(weights, spread=0.9)


def _build_maps(weights: Path) -> nn.Module:
    from ...networks.mobilenet import PatternMaps

    return PatternMaps(weights, spread=0.9)


TEXTURE = replace(MOBILENET, name="mobilenetv4-texture", build=_build, shape=(_SIDE, _SIDE, 1))


def _strongest_grey(pixels: Pixels) -> Floats:
    """The mix of channels that has most contrast, so that red on an equally light green shows."""
    import cv2

    sample = pixels[::6, ::6].astype(np.float32)
    steps = np.concatenate([np.diff(sample, axis=axis).reshape(-1, 3) for axis in (0, 1)])
    mix = np.linalg.eigh(steps.T @ steps + 1)[1][:, -1]
    mix *= np.copysign(3**-0.5, mix.sum())
    return np.asarray(cv2.transform(pixels.astype(np.float32), mix[None]), np.float32)


def _relief(pixels: Pixels) -> inputs.Planes:
    """Each pixel against those around it, with the contrast evened out, on middle grey.

    Unlike a gradient's size, this keeps which side of an edge is light, and so keeps the texture.
    """
    import cv2

    grey = _strongest_grey(pixels)
    detail = grey - cv2.blur(grey, (_REACH, _REACH))
    even = detail / (cv2.blur(np.abs(detail), (_REACH, _REACH)) + _NOISE)
    return np.asarray(cv2.addWeighted(even, 45, even, 0, 128, dtype=cv2.CV_8U), np.uint8)[..., None]


def _render(pixels: Pixels) -> Pixels:
    """The relief's own edges, as fine as the network gets them. It would pass for plain grey."""
    height, width = pixels.shape[:2]
    scale = min(1, _SIDE / (height * width) ** 0.5)
    small = inputs.resized(pixels, max(1, round(width * scale)), max(1, round(height * scale)))
    return inputs.resized(
        inputs.as_picture(inputs.edges(inputs.as_picture(_relief(small)))), width, height
    )


ENCODING = Definition(
    lane="edges",
    generation=2,
    label="Edges",
    prepare=lambda pixels: _relief(inputs.folded(pixels, _SIDE)),
    render=_render,
    network=TEXTURE,
    explained_by=replace(TEXTURE, name="mobilenetv4-texture-maps", build=_build_maps),
    bits=2048,
    scale=Scale(0.19, 0.3, 0.39, 0.5),
)
