"""SigLIP 2's two towers, made of timm's parts and filled from Google's checkpoint."""

import re
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors import safe_open
from timm.models.vision_transformer import Block
from torch import Tensor, nn

from .backbones import KeepFloat, Normalise, RowScaled, balanced

_WIDTH = 768
_VOCABULARY = "text_model.embeddings.token_embedding.weight"
_TIMM_NAMES = {
    r"encoder\.layers": "blocks",
    r"layer_norm(\d)": r"norm\1",
    r"self_attn\.out_proj": "attn.proj",
    r"embeddings\.patch_embedding": "patch_embed.proj",
    r"embeddings\.position_embedding\.weight": "pos_embed",
    r"post_layernorm|final_layer_norm": "norm",
    r"head\.probe": "attn_pool.latent",
    r"head\.attention\.out_proj": "attn_pool.proj",
    r"head\.layernorm": "attn_pool.norm",
    r"head\.mlp": "attn_pool.mlp",
}


def picture_tower(weights: Path) -> nn.Module:
    state = _read_tower(weights, "vision_model.")
    for part in ("weight", "bias"):
        packed = state.pop(f"head.attention.in_proj_{part}")
        state[f"attn_pool.q.{part}"] = packed[:_WIDTH]
        state[f"attn_pool.kv.{part}"] = packed[_WIDTH:]
    with torch.device("meta"):
        tower = timm.create_model("vit_base_patch16_siglip_224", act_layer="gelu_tanh")
    return nn.Sequential(Normalise([0.5] * 3, [0.5] * 3), _filled(tower, state))


def word_tower(weights: Path) -> nn.Module:
    state = _read_tower(weights, "text_model.")
    with torch.device("meta"):
        tower = _WordTower(tokens=state["pos_embed"].shape[1])
    return _filled(tower, state)


def vocabulary(weights: Path) -> Tensor:
    """(tokens, 768): a vector for each token. It is twice the rest of the word tower in size."""
    with safe_open(weights, "pt") as file:
        table: Tensor = file.get_tensor(_VOCABULARY)
    return table


class _WordTower(nn.Module):
    """Token vectors (n, 64, 768) -> (n, 768), read at the last place as in training."""

    def __init__(self, tokens: int) -> None:
        super().__init__()
        options: dict[str, Any] = {
            "qkv_bias": True,
            "act_layer": lambda: nn.GELU("tanh"),
            "norm_layer": lambda width, **_: nn.LayerNorm(width, eps=1e-6),
        }
        self.pos_embed = nn.Parameter(torch.empty(1, tokens, _WIDTH))
        self.blocks = nn.Sequential(*(Block(_WIDTH, 12, **options) for _ in range(12)))
        self.norm = nn.LayerNorm(_WIDTH, eps=1e-6)
        self.head = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, vectors: Tensor) -> Tensor:
        features: Tensor = self.head(self.norm(self.blocks(vectors + self.pos_embed)[:, -1]))
        return features


def _read_tower(weights: Path, prefix: str) -> dict[str, Tensor]:
    state = {}
    with safe_open(weights, "pt") as file:
        for key in file.keys():  # noqa: SIM118 (it is no mapping)
            if key.startswith(prefix) and key != _VOCABULARY:
                name = key.removeprefix(prefix)
                for pattern, replacement in _TIMM_NAMES.items():
                    name = re.sub(pattern, replacement, name)
                state[name] = file.get_tensor(key)
    for name in [name for name in state if "q_proj" in name]:
        parts = [state.pop(name.replace("q_proj", f"{letter}_proj")) for letter in "qkv"]
        state[name.replace("self_attn.q_proj", "attn.qkv")] = torch.cat(parts)
    state["pos_embed"] = state["pos_embed"][None]
    return state


def _filled(tower: Any, state: dict[str, Tensor]) -> nn.Module:
    tower.load_state_dict(state, assign=True)
    # In plain int8 the picture features keep a cosine of only 0.8 to the true ones.
    tower.blocks[0] = KeepFloat(tower.blocks[0])
    for block in tower.blocks[1:]:
        block.norm1, qkv = balanced(block.norm1, block.attn.qkv)
        block.norm2, fc1 = balanced(block.norm2, block.mlp.fc1)
        block.attn.qkv, block.attn.proj = RowScaled(qkv), RowScaled(block.attn.proj)
        block.mlp.fc1, block.mlp.fc2 = RowScaled(fc1), RowScaled(block.mlp.fc2)
    filled: nn.Module = tower
    return filled
