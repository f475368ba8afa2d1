"""The thesis's chroma view, with a pretrained network: the picture without its brightness."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..arrays import Pixels
from ..networks.spec import HubFile, Network
from . import inputs
from .definition import Definition

if TYPE_CHECKING:
    from torch import nn

SIDE = 224
_MODEL = "mobilenetv4_conv_small.e2400_r224_in1k"


def _build(weights: Path) -> "nn.Module":
    from torch import nn

    from ..networks.backbones import Normalise, timm_backbone

    backbone = timm_backbone(_MODEL, weights)
    return nn.Sequential(Normalise.of(backbone), backbone)


PLAIN_MOBILENET = Network(
    name="mobilenetv4-plain",
    version=1,
    weights=HubFile(
        f"timm/{_MODEL}", "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4"
    ),
    licence="Apache-2.0",
    build=_build,
    shape=(SIDE, SIDE, 3),
)


def _chroma(pixels: Pixels) -> Pixels:
    return inputs.as_picture(inputs.crcb(pixels))


CRCB = Definition(
    label="CrCb",
    version=1,
    prepare=lambda pixels: _chroma(inputs.resized(pixels, SIDE, SIDE)),
    render=_chroma,
    network=PLAIN_MOBILENET,
    bits=2048,
)
