"""Training batches. Each depends only on the seed and the step, so a resumed run repeats none."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..networks.papers.recipes import Recipe
from ..runtime.arrays import Ids


def batch_indices(seed: int, step: int, batch: int, pictures: int) -> Ids:
    """The next `batch` places in an endless run of shuffled epochs."""
    epoch, start = divmod(step * batch, pictures)
    head = _order(seed, epoch, pictures)[start : start + batch]
    return np.concatenate([head, _order(seed, epoch + 1, pictures)[: batch - len(head)]])


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, pictures: int) -> Ids:
    return np.random.default_rng([seed, epoch]).permutation(pictures)


def random_crops(inputs: Tensor, recipe: Recipe) -> Tensor:
    """(pictures, channels, training side, training side) -> the same at the network's side."""
    if recipe.shift:
        inputs = functional.pad(inputs, [recipe.shift] * 4, mode="replicate")
    corners = torch.randint(inputs.shape[-1] - recipe.side + 1, (len(inputs), 2)).tolist()
    crops = [
        picture[:, top : top + recipe.side, left : left + recipe.side]
        for picture, (top, left) in zip(inputs, corners, strict=True)
    ]
    if recipe.mirror:
        crops[::2] = [crop.flip(-1) for crop in crops[::2]]
    return torch.stack(crops)
