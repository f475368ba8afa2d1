"""CapsNet-DR: Sabour, Frosst and Hinton, "Dynamic Routing Between Capsules" (2017)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .classifier import Classifier, ClassifierOutput
from .convolutions import PatchConv, WinogradConv

SIDE = 28
PRIMARY_CAPSULES = 32 * 6 * 6
PRIMARY_SIZE = 8
CLASS_SIZE = 16
ITERATIONS = 3
RECONSTRUCTION_WEIGHT = 0.0005


class CapsNetDR(Classifier):
    """The features are the class capsules, and the scores their lengths."""

    def __init__(self, channels: int, classes: int) -> None:
        super().__init__(channels, SIDE)
        self.conv = PatchConv(channels, 256, 9)
        self.primary = WinogradConv(256, 32 * PRIMARY_SIZE, 9, stride=2)
        self.transforms = nn.Parameter(
            0.05 * torch.randn(classes, CLASS_SIZE, PRIMARY_SIZE, PRIMARY_CAPSULES)
        )
        self.decoder = nn.Sequential(
            nn.Linear(classes * CLASS_SIZE, 512),
            nn.ReLU(),
            nn.Linear(512, 1024),
            nn.ReLU(),
            nn.Linear(1024, channels * SIDE * SIDE),
            nn.Sigmoid(),
        )

    def forward(self, inputs: Tensor) -> ClassifierOutput:
        maps = self.primary(functional.relu(self.conv(inputs)))
        primary = squash(maps.reshape(-1, PRIMARY_SIZE, PRIMARY_CAPSULES))
        capsules = route(primary, self.transforms)
        return ClassifierOutput(capsules.flatten(1), torch.linalg.vector_norm(capsules, dim=2))

    def loss(
        self, output: ClassifierOutput, inputs: Tensor, labels: Tensor, spent: float
    ) -> Tensor:
        present = functional.one_hot(labels, len(self.transforms)).to(inputs.dtype)
        drawn = self.decoder(output.features * present.repeat_interleave(CLASS_SIZE, dim=1))
        # Averaged over the channels, so that colour does not weigh three times what grey does.
        error: Tensor = (drawn.view_as(inputs) - self.standardise.undo(inputs) / 255).square()
        error = error.mean(1)
        return (
            margin_loss(output.scores, present) + RECONSTRUCTION_WEIGHT * error.sum((1, 2)).mean()
        )


def squash(vectors: Tensor) -> Tensor:
    """Equation 1, along axis 1: the direction stays, and the length goes below 1."""
    squared = vectors.square().sum(1, keepdim=True)
    return vectors * ((squared + 1e-12).sqrt() / (1 + squared))


def margin_loss(lengths: Tensor, present: Tensor) -> Tensor:
    """Equation 4."""
    too_short = functional.relu(0.9 - lengths).square()
    too_long = functional.relu(lengths - 0.1).square()
    return (present * too_short + 0.5 * (1 - present) * too_long).sum(1).mean()


def route(children: Tensor, transforms: Tensor) -> Tensor:
    """Procedure 1: (pictures, 8, children), (parents, 16, 8, children) -> (pictures, parents, 16).

    The predictions W u are never formed. Their weighted sum is W (c u), and their agreement with
    a parent is u . (W' v): both are matrix products, taken a parent at a time to stay in the cache.
    """
    matrices = transforms.flatten(2).unbind()

    def parent(matrix: Tensor, coupled: Tensor) -> Tensor:
        return squash(functional.linear(coupled.flatten(1), matrix))

    def agreement(matrix: Tensor, output: Tensor) -> Tensor:
        return ((output @ matrix).view_as(children) * children).sum(1, keepdim=True)

    evenly = children / len(matrices)
    outputs = [parent(matrix, evenly) for matrix in matrices]
    logits: Tensor | float = 0.0
    for _ in range(ITERATIONS - 1):
        logits = logits + torch.stack(list(map(agreement, matrices, outputs, strict=True)))
        couplings = logits.softmax(0).unbind()
        outputs = [parent(m, c * children) for m, c in zip(matrices, couplings, strict=True)]
    return torch.stack(outputs, dim=1)
