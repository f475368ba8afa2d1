"""Pieces for building a network on a pretrained timm backbone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn


def timm_backbone(name: str, weights: Path, **options: Any) -> Any:
    """The model without its classifier. timm adapts the weights to options such as `img_size`."""
    return timm.create_model(
        name,
        pretrained=True,
        pretrained_cfg_overlay={"file": str(weights)},
        num_classes=0,
        **options,
    ).eval()


class Normalise(nn.Module):
    """Pixels in 0..255 to what a backbone was trained on. One grey channel becomes three."""

    mean: Tensor
    std: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean).view(1, -1, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(std).view(1, -1, 1, 1))

    @classmethod
    def of(cls, backbone: Any) -> "Normalise":
        return cls(backbone.pretrained_cfg["mean"], backbone.pretrained_cfg["std"])

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.std
