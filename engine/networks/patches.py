"""DINOv2-S read patch by patch, to tell where in a picture something is."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import Normalise, timm_backbone
from .class_token import Block

_GRID = 16


class Patches(nn.Module):
    """Any size in whole patches -> for each, line by line, 384 features and its share of heed.

    That is the attention of the class token, from which the content view takes its code.
    """

    def __init__(self, weights: Path) -> None:
        super().__init__()
        vit = timm_backbone("vit_small_patch14_dinov2.lvd142m", weights, img_size=14 * _GRID)
        self.embed = nn.Sequential(Normalise.of(vit), vit.patch_embed.proj)
        self.first = nn.Parameter(vit.cls_token + vit.pos_embed[:, :1])
        self.places = nn.Parameter(vit.pos_embed[:, 1:].mT.reshape(1, -1, _GRID, _GRID))
        self.blocks = nn.ModuleList(Block(block, kept=None) for block in vit.blocks)
        self.norm = vit.norm

    def forward(self, pixels: Tensor) -> Tensor:
        maps = self.embed(pixels)
        maps = maps + functional.interpolate(self.places, maps.shape[2:], mode="bilinear")
        tokens = torch.cat([self.first.expand(len(pixels), -1, -1), maps.flatten(2).mT], dim=1)
        for block in self.blocks:
            tokens, _, attention = block(tokens, None)
        heed = attention[:, :, 0].mean(1)[..., None]
        return torch.cat([self.norm(tokens).float(), heed.float()], dim=2)[:, 1:].flatten(1)
