"""The first content encoding, which sees fewer patches and squashes a panorama."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...networks.spec import Network
from .. import inputs
from ..definition import Definition, Scale
from ..patches import DINO_WEIGHTS
from .intensity_1 import MOBILENET_WEIGHTS

if TYPE_CHECKING:
    from torch import nn

SIDE = 189  # One and a half times DINOv2's, a step that a bilinear filter takes cleanly.


def _build(dino: Path, mobilenet: Path) -> nn.Module:
    from ...networks.content import Content

    return Content(dino, mobilenet, dino_side=126, kept={5: 60, 8: 40})


CONTENT = Network(
    name="dinov2-and-mobilenetv4",
    version=1,
    weights=(DINO_WEIGHTS, MOBILENET_WEIGHTS),
    licence="Apache-2.0",
    build=_build,
    shape=(SIDE, SIDE, 3),
    int8=True,
)

ENCODING = Definition(
    lane="rgb",
    label="Content (RGB)",
    prepare=lambda pixels: inputs.resized(pixels, SIDE, SIDE),
    render=inputs.rgb,
    network=CONTENT,
    bits=4096,
    scale=Scale(0.26, 0.36, 0.42, 0.49),
)
