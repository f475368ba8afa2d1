"""The content view: what is in the picture."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..networks.spec import HubFile, Network
from . import inputs
from .definition import Definition

if TYPE_CHECKING:
    from torch import nn

SIDE = 140


def _build(weights: Path) -> "nn.Module":
    from ..networks.dinov2 import content_network

    return content_network(weights, SIDE)


DINOV2 = Network(
    name="dinov2-small",
    version=2,
    weights=HubFile(
        "timm/vit_small_patch14_dinov2.lvd142m",
        "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
    ),
    licence="Apache-2.0",
    build=_build,
    shape=(SIDE, SIDE, 3),
    int8=True,
)

RGB = Definition(
    label="Content (RGB)",
    version=1,
    prepare=lambda pixels: inputs.resized(pixels, SIDE, SIDE),
    render=inputs.rgb,
    network=DINOV2,
    bits=2048,
    close=0.35,
)
