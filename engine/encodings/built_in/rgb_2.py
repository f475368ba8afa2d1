"""The content view: what is in the picture."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import inputs
from ..patches import PATCHES
from . import rgb_1

if TYPE_CHECKING:
    from torch import nn

_SIDE = 192


def _build(dino: Path, mobilenet: Path) -> nn.Module:
    from ...networks.content import Content

    return Content(dino, mobilenet, dino_side=140, kept={5: 60, 8: 36})


ENCODING = replace(
    rgb_1.ENCODING,
    generation=2,
    explained_by=PATCHES,
    prepare=lambda pixels: inputs.folded(pixels, _SIDE),
    network=replace(rgb_1.CONTENT, version=2, build=_build, shape=(_SIDE, _SIDE, 3)),
)
