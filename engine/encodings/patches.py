"""What a network sees in each small square of a picture."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..networks.spec import HubFile, Network
from ..runtime.arrays import Floats, Ids, Pixels
from . import inputs

if TYPE_CHECKING:
    from torch import nn

PATCH, GRID, FEATURES = 14, 16, 384
DINO_WEIGHTS = HubFile(
    "timm/vit_small_patch14_dinov2.lvd142m",
    "4610ca143709d58a633b6397a74412c2c3842454",
    "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
    88_240_510,
)


def _build(weights: Path) -> nn.Module:
    from ..networks.patches import Patches

    return Patches(weights)


PATCHES = Network(
    name="dinov2-patches",
    version=1,
    weights=(DINO_WEIGHTS,),
    licence="Apache-2.0",
    build=_build,
    shape=(GRID * PATCH, GRID * PATCH, 3),
    int8=True,
    size_step=PATCH,
)


def in_patches(pixels: Pixels, count: int) -> Pixels:
    """The picture in its own proportions, at the size of about `count` patches."""
    height, width = pixels.shape[:2]
    down = int(np.clip(round((count * height / width) ** 0.5), 2, count // 2))
    return inputs.resized(pixels, PATCH * max(2, round(count / down)), PATCH * down)


def clustered(points: Floats, count: int) -> tuple[Ids, Floats]:
    """Each point's cluster, and (count, points) weights that average each cluster.

    The clusters start as far apart as they can, so that a small thing that stands out gets its own.
    """
    centres = np.empty((count, points.shape[1]), np.float32)
    away = np.square(points - points.mean(axis=0)).sum(axis=1)
    for index in range(count):
        centres[index] = points[away.argmax()]
        from_it = np.square(points - centres[index]).sum(axis=1)
        away = np.minimum(away, from_it) if index else from_it
    for _ in range(5):
        homes = (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        members = (homes == np.arange(count)[:, None]).astype(np.float32)
        members[~members.any(axis=1), 0] = 1  # An empty one repeats a point.
        shares = members / members.sum(axis=1, keepdims=True)
        centres = shares @ points
    return homes, shares
