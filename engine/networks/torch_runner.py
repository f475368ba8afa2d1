"""Runs a network in torch, in batches: at half precision on a GPU."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..runtime.arrays import Floats
from ..runtime.workers import send
from .failures import root_cause
from .spec import Network


class FromBytes(nn.Module):
    """Lets a network take pixels as they are stored, (n, h, w, c) of uint8."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        features: Tensor = self.network(pixels.permute(0, 3, 1, 2).float())
        return features.float()


class TorchRunner:
    """It gives way where the GPU fails, and in a worker it sends a sentence that says how.

    `half` is for tests: left out, it holds on a GPU for each network that allows it.
    """

    def __init__(self, network: Network, device: str, half: bool | None = None) -> None:
        self._device = torch.device(device)
        self._half = (network.half and device != "cpu") if half is None else half
        self._module = FromBytes(network.load(progress=None)).to(self._device)
        self._most: int | None = None  # Pictures at once, since more have failed.

    def __call__(self, batch: NDArray[Any]) -> Floats:
        features = self._in_parts(batch, self._half)
        if self._half and (spoilt := ~np.isfinite(features).all(axis=1)).any():
            send("The GPU's half precision failed, so those pictures were redone in full.")
            features[spoilt] = self._in_parts(batch[spoilt], half=False)
            self._half = bool(spoilt.mean() < 0.5)  # Some cards fail on every picture.
        return features

    def _in_parts(self, batch: NDArray[Any], half: bool) -> Floats:
        parts, cause = [], None
        while len(batch):
            part = batch[: self._most]
            try:
                parts.append(self._run(part, half))
                batch = batch[len(part) :]
            except RuntimeError as error:  # Each library has its own way to run out of memory.
                if len(part) == 1:
                    raise
                self._most, cause = _rounded_up(len(part)) // 2, root_cause(error)
            send()
        if cause:
            send(f"The GPU failed ({cause}), and goes on with smaller batches.")
        return np.concatenate(parts)

    def _run(self, batch: NDArray[Any], half: bool) -> Floats:
        # Autocast leaves sums, norms and softmax in float32, where half precision would overflow.
        with torch.no_grad(), torch.autocast(self._device.type, torch.float16, enabled=half):
            pixels = torch.from_numpy(batch).to(self._device)
            # cuDNN plans afresh for each new size of batch, so batches are padded to a few sizes.
            filler = pixels[:1].expand(_rounded_up(len(batch)) - len(batch), -1, -1, -1)
            features: Floats = self._module(torch.cat([pixels, filler])).cpu().numpy()
        return features[: len(batch)]


def _rounded_up(count: int) -> int:
    """To a power of two."""
    return 1 << (count - 1).bit_length()
