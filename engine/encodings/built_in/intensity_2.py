"""The intensity view: light and layout."""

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

_SIDE = 128


def _build(weights: Path) -> nn.Module:
    from ...networks.mobilenet import Layout

    return Layout(weights)


def _prepare(pixels: Pixels) -> inputs.Planes:
    """One plane for the shapes, which must stay recognisable, and one for the tones."""
    whole = inputs.resized(inputs.intensity(pixels), _SIDE, _SIDE)
    return np.dstack([inputs.unsquashed(whole, pixels.shape[:2]), whole])


ENCODING = Definition(
    lane="intensity",
    generation=2,
    label="Intensity",
    prepare=_prepare,
    render=lambda pixels: inputs.as_picture(inputs.intensity(pixels)),
    network=replace(MOBILENET, name="mobilenetv4-layout", build=_build, shape=(_SIDE, _SIDE, 2)),
    bits=1024,
    scale=Scale(0.22, 0.32, 0.39, 0.5),
)
