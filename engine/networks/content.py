"""The network of the content view: DINOv2-S knows kinds of things, and MobileNet their looks."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import Normalise, timm_backbone
from .class_token import ClassToken
from .mobilenet import Subject

_DINO_SIDE = 126
# Of its 81 patches, those that leave a block. Merging before block 5 costs much more accuracy.
_KEPT = {5: 60, 8: 40}


class Content(nn.Module):
    """DINOv2's class token and then MobileNet's last layer, each of length 1."""

    def __init__(self, dino_weights: Path, mobilenet_weights: Path) -> None:
        super().__init__()
        dino = timm_backbone("vit_small_patch14_dinov2.lvd142m", dino_weights, img_size=_DINO_SIDE)
        self.dino = nn.Sequential(Normalise.of(dino), ClassToken(dino, _KEPT))
        self.mobilenet = Subject(mobilenet_weights)

    def forward(self, pixels: Tensor) -> Tensor:
        smaller = functional.interpolate(pixels, _DINO_SIDE, mode="bilinear")
        parts = self.dino(smaller), self.mobilenet(pixels)
        return torch.cat([functional.normalize(part.float()) for part in parts], dim=1)
