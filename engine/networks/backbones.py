"""Pieces for building a network on a pretrained timm backbone."""

import copy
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
        pretrained_cfg_overlay={"file": str(weights), "custom_load": False},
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
    def of(cls, backbone: Any) -> Normalise:
        return cls(backbone.pretrained_cfg["mean"], backbone.pretrained_cfg["std"])

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.std


@torch.no_grad()
def balanced(norm: nn.LayerNorm, linear: nn.Linear) -> tuple[nn.LayerNorm, nn.Linear]:
    """Two layers that compute the same together, and lose less to int8.

    What passes between them is quantised with one scale for all channels, so a few loud channels
    drown the rest. Half of the imbalance moves into the weights, as in SmoothQuant.
    """
    norm, linear = copy.deepcopy(norm), copy.deepcopy(linear)
    loudness = 3 * norm.weight.abs() + norm.bias.abs() + 0.01
    scale = (loudness / linear.weight.norm(dim=0).clamp(min=1e-6)).sqrt()
    norm.weight.div_(scale)
    norm.bias.div_(scale)
    linear.weight.mul_(scale)
    return norm, linear


class RowScaled(nn.Module):
    """A linear layer that gives each token its own int8 scale, so a loud one spoils no other."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        if not torch.compiler.is_exporting():  # Only the exported graph is quantised.
            return nn.functional.linear(tokens, self.weight, self.bias)
        scale = tokens.abs().amax(-1, keepdim=True).clamp(min=1e-4)
        return nn.functional.linear(tokens / scale, self.weight) * scale + self.bias


class KeepFloat(nn.Sequential):
    """Marks layers that stay in float32 when the rest of a network is quantised."""
