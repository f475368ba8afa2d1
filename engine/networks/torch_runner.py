"""Runs a network in torch, in batches: at half precision on a GPU."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..runtime.arrays import Floats
from ..runtime.errors import WhyalikeError
from ..runtime.progress import ignore_progress
from .spec import Network

_NO_MEMORY = "the GPU is out of memory: index with --device cpu"


class FromBytes(nn.Module):
    """Lets a network take pixels as they are stored, (n, h, w, c) of uint8."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.network(pixels.permute(0, 3, 1, 2).float())
        return features.float()


class TorchRunner:
    """`half` is for tests: left out, it holds on a GPU for each network that allows it."""

    def __init__(self, network: Network, device: str, half: bool | None = None) -> None:
        self._device = torch.device(device)
        self._half = (network.half and device != "cpu") if half is None else half
        try:
            self._module = FromBytes(network.load(ignore_progress)).to(self._device)
        except torch.OutOfMemoryError:
            raise WhyalikeError(_NO_MEMORY) from None

    def __call__(self, batch: NDArray[Any]) -> Floats:
        try:
            return self._run(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise WhyalikeError(_NO_MEMORY) from None
        middle = len(batch) // 2
        return np.concatenate([self(batch[:middle]), self(batch[middle:])])

    def _run(self, batch: NDArray[Any]) -> Floats:
        # Autocast leaves sums, norms and softmax in float32, where half precision would overflow.
        with torch.no_grad(), torch.autocast(self._device.type, torch.float16, enabled=self._half):
            features: Floats = self._module(torch.tensor(batch, device=self._device)).cpu().numpy()
        return features
