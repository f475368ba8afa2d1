"""What the papers' networks have in common, so that one loop trains them all."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True, slots=True)
class ClassifierOutput:
    features: Tensor  # (pictures, features): what a view makes its code from.
    scores: Tensor  # (pictures, classes): the highest wins.


class Standardise(nn.Module):
    """Subtracts the training set's mean, and divides by its spread."""

    mean: Tensor  # (channels, side, side)
    spread: Tensor

    def __init__(self, channels: int, side: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels, side, side))
        self.register_buffer("spread", torch.ones(()))

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels - self._centre(pixels.shape[-1])) / self.spread

    def undo(self, inputs: Tensor) -> Tensor:
        return inputs * self.spread + self._centre(inputs.shape[-1])

    def _centre(self, side: int) -> Tensor:
        start = (self.mean.shape[-1] - side) // 2
        return self.mean[:, start : start + side, start : start + side]


class Classifier(nn.Module):
    """Its methods take `standardise`d pictures, (pictures, channels, side, side)."""

    pictures_at_once = 128  # On a CPU. A larger batch goes through in parts.

    def __init__(self, channels: int, training_side: int) -> None:
        super().__init__()
        self.standardise = Standardise(channels, training_side)

    def encode(self, inputs: Tensor) -> Tensor:
        """The features alone."""
        return self.forward(inputs).features

    def forward(self, inputs: Tensor) -> ClassifierOutput:
        raise NotImplementedError

    def loss(
        self, output: ClassifierOutput, inputs: Tensor, labels: Tensor, spent: float
    ) -> Tensor:
        """The mean over the pictures. `spent` is the share of the training budget used so far."""
        return functional.cross_entropy(output.scores, labels)
