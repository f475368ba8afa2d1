"""The thesis's chroma view, with a pretrained network: the picture without its brightness."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...runtime.arrays import Pixels
from .. import inputs
from ..definition import Definition
from .intensity_1 import MOBILENET

if TYPE_CHECKING:
    from torch import nn

SIDE = 224


def _build(weights: Path) -> nn.Module:
    from ...networks.mobilenet import Plain

    return Plain(weights)


PLAIN_MOBILENET = replace(MOBILENET, name="mobilenetv4-plain", build=_build, shape=(SIDE, SIDE, 3))


def _chroma(pixels: Pixels) -> Pixels:
    return inputs.as_picture(inputs.crcb(pixels))


ENCODING = Definition(
    lane="crcb",
    label="CrCb",
    prepare=lambda pixels: _chroma(inputs.resized(pixels, SIDE, SIDE)),
    render=_chroma,
    network=PLAIN_MOBILENET,
    bits=2048,
)
