"""Runs a network in torch, in batches: at half precision on a GPU."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..arrays import Floats
from ..progress import ignore_progress
from .spec import Network


class FromBytes(nn.Module):
    """Lets a network take pixels as they are stored, (n, h, w, c) of uint8."""

    def __init__(self, network: nn.Module, dtype: torch.dtype) -> None:
        super().__init__()
        self.network = network
        self.dtype = dtype

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.network(pixels.permute(0, 3, 1, 2).to(self.dtype))
        return features.float()


class TorchRunner:
    def __init__(self, network: Network, device: str) -> None:
        self._device = torch.device(device)
        self._module = FromBytes(network.load(ignore_progress), torch.float32).to(self._device)

    def __call__(self, batch: NDArray[Any]) -> Floats:
        kind = self._device.type
        with torch.inference_mode(), torch.autocast(kind, torch.float16, enabled=kind != "cpu"):
            features: Floats = self._module(torch.tensor(batch, device=self._device)).cpu().numpy()
        return features
