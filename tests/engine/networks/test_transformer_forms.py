"""The rearranged transformer layers against timm's plain ones."""

import pytest
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import nn

from whyalike.engine.networks.backbones import RowScaled, balanced
from whyalike.engine.networks.class_token import ClassToken


@pytest.fixture
def vit():
    torch.manual_seed(0)
    model = VisionTransformer(
        16, 4, num_classes=0, embed_dim=32, depth=4, num_heads=2, init_values=1
    )
    for parameter in model.requires_grad_(False).parameters():
        parameter.add_(0.2 * torch.randn_like(parameter))
    return model.eval()


def test_the_class_token_alone_equals_the_whole_network(vit):
    pixels = torch.randn(3, 3, 16, 16)
    torch.testing.assert_close(ClassToken(vit, {})(pixels), vit(pixels), atol=3e-3, rtol=0)


def test_merging_patches_that_are_the_same_changes_nothing(vit):
    vit.pos_embed.zero_()
    pixels = torch.randn(3, 3, 4, 4).repeat(1, 1, 4, 4)
    merged = ClassToken(vit, {0: 9, 2: 3})(pixels)
    torch.testing.assert_close(merged, vit(pixels), atol=3e-3, rtol=0)


def test_a_pictures_merges_do_not_depend_on_its_batch(vit):
    pixels, network = torch.randn(3, 3, 16, 16), ClassToken(vit, {1: 9})
    torch.testing.assert_close(network(pixels)[1:2], network(pixels[1:2]))


def test_layers_recast_for_int8_compute_the_same(vit, monkeypatch):
    monkeypatch.setattr(torch.compiler, "is_exporting", lambda: True)
    norm, linear = vit.blocks[0].norm2, vit.blocks[0].mlp.fc1
    tokens = torch.randn(2, 5, 32)
    expected = linear(norm(tokens))
    torch.testing.assert_close(nn.Sequential(*balanced(norm, linear))(tokens), expected)
    tokens[0, 0] = 0
    torch.testing.assert_close(RowScaled(linear)(tokens), linear(tokens))
