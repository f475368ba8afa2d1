"""The first intensity encoding: the subject of the grey picture, wherever it stands."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...networks.spec import HubFile, Network
from .. import inputs
from ..definition import Definition, Scale

if TYPE_CHECKING:
    from torch import nn

SIDE = 192
MOBILENET_WEIGHTS = HubFile(
    "timm/mobilenetv4_conv_small.e2400_r224_in1k",
    "331fb803779522b685cf942e15f914fb6741c1eb",
    "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4",
    15_223_016,
)


def _build(weights: Path) -> nn.Module:
    from ...networks.mobilenet import Subject

    return Subject(weights)


MOBILENET = Network(
    name="mobilenetv4-subject",
    version=1,
    weights=(MOBILENET_WEIGHTS,),
    licence="Apache-2.0",
    build=_build,
    shape=(SIDE, SIDE, 1),
)

ENCODING = Definition(
    lane="intensity",
    label="Intensity",
    prepare=lambda pixels: inputs.resized(inputs.intensity(pixels), SIDE, SIDE),
    render=lambda pixels: inputs.as_picture(inputs.intensity(pixels)),
    network=MOBILENET,
    bits=2048,
    scale=Scale(0.3, 0.4, 0.45, 0.5),
)
