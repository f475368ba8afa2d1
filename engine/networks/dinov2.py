"""The network of the content view: DINOv2-S, read at its class token."""

from pathlib import Path

from torch import nn

from .backbones import Normalise, timm_backbone
from .class_token import ClassToken

# The share of the tokens that leaves a block. Merging before block 5 costs much more accuracy.
_KEPT = {5: 0.72, 8: 0.48}


def content_network(weights: Path, side: int) -> nn.Module:
    backbone = timm_backbone("vit_small_patch14_dinov2.lvd142m", weights, img_size=side)
    patches = backbone.patch_embed.num_patches
    kept = {block: round(share * patches) for block, share in _KEPT.items()}
    return nn.Sequential(Normalise.of(backbone), ClassToken(backbone, kept))
