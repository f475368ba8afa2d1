"""MobileNetV4-S, read in four ways: whole, and for its subject, its layout and its patterns."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import Normalise, timm_backbone

# The blocks, by stage and place, whose widest layer describes a pattern. Later ones name objects.
_PATTERN_BLOCKS = ((2, 0), (2, 2), (2, 4), (2, 5), (3, 0), (3, 1), (3, 2), (3, 3))
_TONES = 12


class Plain(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.net = timm_backbone("mobilenetv4_conv_small.e2400_r224_in1k", weights)
        self.normalise = Normalise.of(self.net)

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.net(self.normalise(pixels))
        return features

    def early_maps(self, pixels: Tensor) -> Tensor:
        stem = self.net.bn1(self.net.conv_stem(self.normalise(pixels)))
        maps: Tensor = self.net.blocks[:2](stem)
        return maps


class Subject(Plain):
    """Its last layer, for what is near the middle of the picture."""

    def forward(self, pixels: Tensor) -> Tensor:
        pooled = _centre_mean(self.net.forward_features(self.normalise(pixels)), spread=0.6)
        features: Tensor = self.net.forward_head(pooled[..., None, None])
        return features


class Layout(Plain):
    """The shapes in 4 x 4 places, the relative and the true light in 8 x 8, and the tones.

    It takes two grey planes, the first for the shapes. A last, constant feature lets the others
    keep their sizes when the whole is scaled to length 1.
    """

    PARTS = (96 * 16, 64, 64, _TONES, _TONES)

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.net.blocks[2][:4](self.early_maps(pixels[:, :1]))  # At a stride of 16.
        shapes = functional.avg_pool2d(maps, 2).flatten(1)
        grey = functional.avg_pool2d(pixels[:, 1:].float() / 255, 4)
        light = functional.avg_pool2d(grey, 4).flatten(1)
        relative = light - light.mean(1, keepdim=True)
        relative = relative / (relative.square().sum(1, keepdim=True) + 0.15**2).sqrt()
        above = grey.flatten(1)[:, None] * (_TONES - 1)
        above = above - torch.arange(_TONES, device=grey.device)[:, None]
        tones, lighter = (1 - above.abs()).relu().mean(2).sqrt(), above.clamp(0, 1).mean(2)
        parts = functional.normalize(shapes.float()), relative, light / 2, tones, lighter
        return functional.pad(torch.cat(parts, dim=1), (0, 1), value=100.0)


class Pattern(Plain):
    """How strongly each channel of the middle layers fires, wherever in the picture it does."""

    def __init__(self, weights: Path, spread: float) -> None:
        super().__init__(weights)
        self._spread = spread

    def forward(self, pixels: Tensor) -> Tensor:
        means = [_centre_mean(wide, spread=self._spread) for wide in self.wide_maps(pixels)]
        return torch.cat(means, dim=1).sqrt()  # The root keeps a few loud channels from ruling.

    def wide_maps(self, pixels: Tensor) -> list[Tensor]:
        maps = self.early_maps(pixels)
        kept: list[Tensor] = []
        for stage in (2, 3):
            for place, block in enumerate(self.net.blocks[stage]):
                wide = block.dw_mid(block.pw_exp(block.dw_start(maps)))
                if (stage, place) in _PATTERN_BLOCKS:
                    kept.append(wide)
                if (stage, place) == _PATTERN_BLOCKS[-1]:
                    break
                maps = block.pw_proj(wide) + maps if block.has_skip else block.pw_proj(wide)
        return kept


class PatternMaps(Pattern):
    """What `Pattern` takes the means of, place by place at a stride of 16."""

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.wide_maps(pixels)
        alike = [functional.interpolate(each, maps[0].shape[2:]) for each in maps]
        return torch.cat(alike, dim=1).permute(0, 2, 3, 1).flatten(1)


def _centre_mean(maps: Tensor, spread: float) -> Tensor:
    """(n, c, side, side) -> (n, c), under a bell whose `spread` is a share of half the side."""
    side = maps.shape[-1]
    places = (torch.arange(side, device=maps.device) + 0.5) * 2 / side - 1
    bell = torch.exp(-0.5 * (places / spread) ** 2)
    return (maps * (torch.outer(bell, bell) / bell.mean() ** 2)).mean((2, 3))
