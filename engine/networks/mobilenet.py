"""The network of the intensity and edge views: MobileNetV4-S, pooled."""

from pathlib import Path

from torch import nn

from .backbones import Normalise, timm_backbone


def pooled_network(weights: Path) -> nn.Module:
    backbone = timm_backbone("mobilenetv4_conv_small.e2400_r224_in1k", weights)
    return nn.Sequential(Normalise.of(backbone), backbone)
