"""The network of the content view: DINOv2-S knows kinds of things, and MobileNet their looks."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import Normalise, timm_backbone
from .class_token import ClassToken
from .mobilenet import Subject


class Content(nn.Module):
    """DINOv2's class token and then MobileNet's last layer, each of length 1.

    `kept` says how many tokens leave a block. Merging before block 5 costs much more accuracy.
    """

    def __init__(
        self, dino_weights: Path, mobilenet_weights: Path, dino_side: int, kept: Mapping[int, int]
    ) -> None:
        super().__init__()
        self._dino_side = dino_side
        dino = timm_backbone("vit_small_patch14_dinov2.lvd142m", dino_weights, img_size=dino_side)
        self.dino = nn.Sequential(Normalise.of(dino), ClassToken(dino, kept))
        self.mobilenet = Subject(mobilenet_weights)

    def forward(self, pixels: Tensor) -> Tensor:
        smaller = functional.interpolate(pixels, self._dino_side, mode="bilinear")
        parts = self.dino(smaller), self.mobilenet(pixels)
        return torch.cat([functional.normalize(part.float()) for part in parts], dim=1)
