"""The network of the content view: DINOv2-S, read at its class token."""

from pathlib import Path

from torch import nn

from .backbones import Normalise, timm_backbone


def content_network(weights: Path, side: int) -> nn.Module:
    backbone = timm_backbone("vit_small_patch14_dinov2.lvd142m", weights, img_size=side)
    return nn.Sequential(Normalise.of(backbone), backbone)
