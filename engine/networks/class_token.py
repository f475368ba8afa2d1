"""A timm vision transformer rearranged to reach its class token with less work.

Two changes are exact: the layer scales are folded into the weights before them, and the last
block computes the class token alone. One is not: chosen blocks merge patches that say the same.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbones import balanced


class ClassToken(nn.Module):
    """Normalised pixels (n, 3, h, w) -> (n, d). `kept` maps a block to the tokens that leave it."""

    def __init__(self, vit: Any, kept: Mapping[int, int]) -> None:
        super().__init__()
        self.embed = vit.patch_embed
        self.first = nn.Parameter(vit.cls_token + vit.pos_embed[:, :1])
        self.places = nn.Parameter(vit.pos_embed[:, 1:])
        self.blocks = nn.ModuleList(
            Block(block, kept.get(index)) for index, block in enumerate(vit.blocks[:-1])
        )
        self.last = _LastBlock(vit.blocks[-1])
        self.norm = vit.norm

    def forward(self, pixels: Tensor) -> Tensor:
        first = self.first.expand(len(pixels), -1, -1)
        tokens = torch.cat([first, self.embed(pixels) + self.places], dim=1)
        sizes = None
        for block in self.blocks:
            tokens, sizes, _ = block(tokens, sizes)
        features: Tensor = self.norm(self.last(tokens, sizes))
        return features.flatten(1)


class _Layers(nn.Module):
    """The weights of one block. `sizes` is (n, 1, t): how many patches each token stands for."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.heads = block.attn.num_heads
        self.norm1 = block.norm1
        self.project = _scaled(block.attn.proj, block.ls1.gamma)
        self.mlp = nn.Sequential(
            *balanced(block.norm2, block.mlp.fc1),
            nn.GELU("tanh"),  # Within 0.001 of the true function, in two thirds of the time.
            _scaled(block.mlp.fc2, block.ls2.gamma),
        )

    def split(self, packed: Tensor, parts: int) -> tuple[Tensor, ...]:
        """(n, t, parts * d) -> `parts` of (n, heads, t, d / heads)."""
        by_head = packed.reshape(*packed.shape[:2], parts * self.heads, -1).transpose(1, 2)
        return by_head.chunk(parts, dim=1)

    def attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, sizes: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        logits = queries @ keys.transpose(2, 3) * keys.shape[3] ** -0.5
        if sizes is not None:
            logits = logits + sizes.log()[:, None]
        attention = logits.softmax(3)
        return self.project((attention @ values).transpose(1, 2).flatten(2)), attention


class Block(_Layers):
    def __init__(self, block: Any, kept: int | None) -> None:
        super().__init__(block)
        self.qkv = block.attn.qkv
        self.norm2 = block.norm2
        self.kept = kept

    def forward(self, tokens: Tensor, sizes: Tensor | None) -> tuple[Tensor, Tensor | None, Tensor]:
        """The new tokens, their sizes, and the attention among the old ones."""
        queries, keys, values = self.split(self.qkv(self.norm1(tokens)), 3)
        change, attention = self.attend(queries, keys, values, sizes)
        tokens = tokens + change
        if self.kept is not None:
            heed = attention.flatten(1, 2).mean(1, keepdim=True)
            shares = _assign(self.norm2(tokens), heed, self.kept)
            if sizes is not None:
                shares = shares * sizes
            totals = shares.sum(2, keepdim=True).clamp(min=1e-4)
            tokens, sizes = (shares / totals) @ tokens, totals.transpose(1, 2)
        return tokens + self.mlp(tokens), sizes, attention


class _LastBlock(_Layers):
    def __init__(self, block: Any) -> None:
        super().__init__(block)
        qkv = block.attn.qkv
        width = qkv.in_features
        self.query = _linear(qkv.weight[:width], qkv.bias[:width])
        self.key_value = _linear(qkv.weight[width:], qkv.bias[width:])

    def forward(self, tokens: Tensor, sizes: Tensor | None) -> Tensor:
        normed = self.norm1(tokens)
        (query,) = self.split(self.query(normed[:, :1]), 1)
        keys, values = self.split(self.key_value(normed), 2)
        first = tokens[:, :1] + self.attend(query, keys, values, sizes)[0]
        result: Tensor = first + self.mlp(first)
        return result


def _assign(tokens: Tensor, heed: Tensor, kept: int) -> Tensor:
    """(n, kept, t) of 0 and 1: which tokens go into each one that is kept.

    A patch is kept if it draws much attention (`heed`, (n, 1, t)) and no patch that draws more is
    like it. The others join the kept patch most like them. The class token stays first and alone.
    """
    patches, heed = functional.normalize(tokens[:, 1:], dim=2), heed[:, :, 1:]
    alike = patches @ patches.transpose(1, 2)
    outranked = (heed > heed.transpose(1, 2)).to(alike.dtype)
    worth = (1 - (alike * outranked).amax(2)) * heed[:, 0]
    chosen = worth.topk(kept - 1, dim=1).indices
    nearest = alike.gather(1, chosen[..., None].expand(-1, -1, alike.shape[2])).argmax(1)
    homes = functional.pad(nearest + 1, (1, 0))
    return (homes[:, None] == torch.arange(kept, device=homes.device)[:, None]).to(heed.dtype)


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight, layer.bias = nn.Parameter(weight.clone()), nn.Parameter(bias.clone())
    return layer


def _scaled(layer: nn.Linear, scale: Tensor) -> nn.Linear:
    return _linear(layer.weight * scale[:, None], layer.bias * scale)
