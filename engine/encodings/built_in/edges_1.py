"""The first edge encoding: the sizes of the gradients in the picture's middle."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...runtime.arrays import Pixels
from .. import inputs
from ..definition import Definition, Scale
from .intensity_1 import MOBILENET

if TYPE_CHECKING:
    from torch import nn

_SIDE, _RIM = 176, 24  # Fine patterns need the scale, and the rim would hardly count.
_NOISE = 30  # Gradients much weaker than this are not raised to full strength.


def _build(weights: Path) -> nn.Module:
    from ...networks.mobilenet import Pattern

    return Pattern(weights, spread=0.55)


def _even_edges(pixels: Pixels) -> inputs.Planes:
    """Each gradient against those around it, since contrast would give the colours away."""
    import cv2

    strength = inputs.gradient(pixels)
    around = cv2.blur(strength, (max(pixels.shape[:2]) // 15 * 2 + 3,) * 2)
    even = cv2.convertScaleAbs(strength / (around + _NOISE), alpha=110)
    return np.asarray(even, np.uint8)[..., None]


def _prepare(pixels: Pixels) -> inputs.Planes:
    whole = inputs.resized(pixels, _SIDE + 2 * _RIM, _SIDE + 2 * _RIM)
    return _even_edges(whole[_RIM:-_RIM, _RIM:-_RIM])


ENCODING = Definition(
    lane="edges",
    label="Edges",
    prepare=_prepare,
    render=lambda pixels: inputs.as_picture(_even_edges(pixels)),
    network=replace(MOBILENET, name="mobilenetv4-pattern", build=_build, shape=(_SIDE, _SIDE, 1)),
    bits=1024,
    scale=Scale(0.22, 0.34, 0.41, 0.5),
)
