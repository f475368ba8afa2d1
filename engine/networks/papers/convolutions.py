"""Convolution with a fifth to an eighth of the multiplications, for training on a CPU.

Multiplying two polynomials is a convolution. So evaluate a kernel and a tile of the picture at a
few points, multiply there, and interpolate (Toom-Cook, or Winograd's minimal filtering).
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

# With infinity these make ten. More points would save more, but float32 rounding grows quickly.
_POINTS = (0, 1, -1, 1 / 2, -1 / 2, 2, -2, 4 / 3, -3 / 4)
_FEWEST_PICTURES = 8  # With fewer, transforming the kernels costs more than it saves.


class _Transforms(NamedTuple):
    """Along one axis, output = interpolate @ ((kernel @ weights) * (picture @ pixels))."""

    picture: Tensor  # (points × tiles, size)
    kernel: Tensor  # (points, kernel size)
    interpolate: Tensor  # (output size, points × tiles)


class WinogradConv(nn.Module):
    """A convolution of square pictures. GPUs and exported graphs get torch's own."""

    def __init__(
        self, channels: int, kernels: int, size: int, stride: int = 1, padding: int = 0
    ) -> None:
        super().__init__()
        self.stride, self.padding = stride, padding
        bound = (channels * size * size) ** -0.5
        # In the order that the transforms read it: reordering it at each step is slow.
        self.weight = nn.Parameter(
            torch.empty(size, size, channels, kernels).uniform_(-bound, bound)
        )
        self.bias = nn.Parameter(torch.zeros(kernels))

    def forward(self, maps: Tensor) -> Tensor:
        if torch.compiler.is_exporting() or not maps.is_cpu or len(maps) < _FEWEST_PICTURES:
            weight = self.weight.permute(3, 2, 0, 1)
            return functional.conv2d(maps, weight, self.bias, self.stride, self.padding)
        count, channels, side, _ = maps.shape
        size = len(self.weight)
        picture, kernel, interpolate = (
            matrix.to(maps.dtype) for matrix in _transforms(side, size, self.stride, self.padding)
        )
        points, tiles = len(kernel), len(picture) // len(kernel)
        rows = []
        # Down the columns at once, then along one row of points at a time, which the cache holds.
        for pixels, weights in zip(
            (picture @ maps.permute(2, 3, 0, 1).reshape(side, -1)).view(points, tiles, side, -1),
            (kernel @ self.weight.view(size, -1)).view(points, size, -1),
            strict=True,
        ):
            products = torch.bmm(
                (picture @ pixels.transpose(0, 1).flatten(1)).view(points, -1, channels),
                (kernel @ weights).view(points, channels, -1),
            )
            row = interpolate @ products.view(points * tiles, -1)
            rows.append(row.view(len(row), tiles, -1).transpose(0, 1))
        output = interpolate @ torch.cat(rows).flatten(1)
        output = output.view(len(output), len(output), count, -1) + self.bias
        return output.permute(2, 3, 0, 1)


@cache
def _transforms(size: int, kernel_size: int, stride: int, padding: int) -> _Transforms:
    """A strided convolution is a sum of `stride` plain ones, each over every stride-th pixel."""
    outputs = (size + 2 * padding - kernel_size) // stride + 1
    longest_tile = len(_POINTS) + 2 - len(range(0, kernel_size, stride))
    tiles = -(-outputs // longest_tile)
    tile = -(-outputs // tiles)
    pictures, kernels, interpolations = [], [], []
    for phase in range(stride):
        taps = np.arange(phase, kernel_size, stride)
        points = tile + len(taps) - 1
        starts = tile * np.arange(tiles)
        pixels = (np.arange(points)[:, None] + starts) * stride + phase - padding
        gather = pixels[..., None] == np.arange(size)
        pictures.append(np.tensordot(np.linalg.inv(_powers(points, points)).T, gather, 1))
        kernels.append(_powers(points, len(taps)) @ np.eye(kernel_size)[taps])
        scatter = np.arange(outputs)[:, None, None] == np.arange(tile)[:, None] + starts
        interpolations.append(_powers(points, tile) @ scatter)
    return _Transforms(
        torch.from_numpy(np.concatenate(pictures)).flatten(0, 1),
        torch.from_numpy(np.concatenate(kernels)),
        torch.from_numpy(np.concatenate(interpolations, axis=1)).flatten(1),
    )


def _powers(points: int, terms: int) -> np.ndarray:
    """Evaluates a polynomial at `points` points. At the last, infinity, it is its top term."""
    finite = np.vander(_POINTS[: points - 1], terms, increasing=True)
    return np.vstack([finite, np.eye(terms)[-1]])


class PatchConv(nn.Conv2d):
    """A first layer, as one matrix product of patches and kernels.

    With so few channels torch's own is several times slower to train on a CPU. The result lies in
    memory as `WinogradConv` reads it.
    """

    def forward(self, input: Tensor) -> Tensor:
        if torch.compiler.is_exporting() or not input.is_cpu:
            return super().forward(input)
        size, stride = self.kernel_size[0], self.stride[0]
        patches = input.unfold(2, size, stride).unfold(3, size, stride).permute(2, 3, 0, 1, 4, 5)
        maps = functional.linear(patches.flatten(3).contiguous(), self.weight.flatten(1), self.bias)
        return maps.permute(2, 3, 0, 1)
