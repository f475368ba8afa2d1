"""MobileNetV4-S, read in three ways: whole, for its subject, and for its patterns."""

from pathlib import Path

import torch
from torch import Tensor, nn

from .backbones import Normalise, timm_backbone

# The blocks, by stage and place, whose widest layer describes a pattern. Later ones name objects.
_PATTERN_BLOCKS = ((2, 0), (2, 2), (2, 4), (2, 5), (3, 0), (3, 1), (3, 2), (3, 3))


class Plain(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.net = timm_backbone("mobilenetv4_conv_small.e2400_r224_in1k", weights)
        self.normalise = Normalise.of(self.net)

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.net(self.normalise(pixels))
        return features


class Subject(Plain):
    """Its last layer, for what is near the middle of the picture."""

    def forward(self, pixels: Tensor) -> Tensor:
        pooled = _centre_mean(self.net.forward_features(self.normalise(pixels)), spread=0.6)
        features: Tensor = self.net.forward_head(pooled[..., None, None])
        return features


class Pattern(Plain):
    """How strongly each channel of the middle layers fires, wherever in the picture it does."""

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.net.blocks[:2](self.net.bn1(self.net.conv_stem(self.normalise(pixels))))
        means = []
        for stage in (2, 3):
            for place, block in enumerate(self.net.blocks[stage]):
                wide = block.dw_mid(block.pw_exp(block.dw_start(maps)))
                if (stage, place) in _PATTERN_BLOCKS:
                    means.append(_centre_mean(wide, spread=0.55))
                if (stage, place) == _PATTERN_BLOCKS[-1]:
                    break
                maps = block.pw_proj(wide) + maps if block.has_skip else block.pw_proj(wide)
        return torch.cat(means, dim=1).sqrt()  # The root keeps a few loud channels from ruling.


def _centre_mean(maps: Tensor, spread: float) -> Tensor:
    """(n, c, side, side) -> (n, c), under a bell whose `spread` is a share of half the side."""
    side = maps.shape[-1]
    places = (torch.arange(side, device=maps.device) + 0.5) * 2 / side - 1
    bell = torch.exp(-0.5 * (places / spread) ** 2)
    return (maps * (torch.outer(bell, bell) / bell.mean() ** 2)).mean((2, 3))
