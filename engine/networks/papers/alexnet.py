"""The thesis's AlexNet (its chapter 3), in one tower.

The caption of its figure 3.2 puts pooling after the second, third and fifth convolutions, while
its text calls the network Krizhevsky's. We pool as Krizhevsky does: after the first, second and
fifth.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .classifier import Classifier, ClassifierOutput
from .convolutions import PatchConv, WinogradConv

TRAINING_SIDE = 256


class LocalResponseNorm(nn.Module):
    """Section 2.2.2, with Krizhevsky's constants: k = 2, n = 5, alpha = 1e-4, beta = 0.75."""

    def forward(self, maps: Tensor) -> Tensor:
        # Channels lie next to each other in memory, where a banded matrix sums them quickest.
        maps = maps.permute(0, 2, 3, 1).contiguous()
        channels = torch.arange(maps.shape[-1], device=maps.device)
        neighbours = 1e-4 * ((channels[:, None] - channels).abs() <= 2).to(maps.dtype)
        root = (functional.linear(maps * maps, neighbours) + 2).rsqrt()
        return (maps * (root * root.sqrt())).permute(0, 3, 1, 2)


class _BatchNorm(nn.BatchNorm2d):
    """Its first batches replace the initial statistics, which would spoil a short training."""

    def forward(self, input: Tensor) -> Tensor:
        if self.training:
            assert self.num_batches_tracked is not None
            self.momentum = max(0.2, 1 / (int(self.num_batches_tracked) + 1))
        return super().forward(input)


class AlexNet(Classifier):
    """The features are fc6 before its ReLU; the code says which of them fire.

    `batch_norm` is not the thesis's. It lets a few thousand pictures teach the network, and once
    trained it is only a scale and a shift of the layer before it.
    """

    pictures_at_once = 32

    def __init__(self, channels: int, classes: int, batch_norm: bool) -> None:
        super().__init__(channels, TRAINING_SIDE)
        self.conv1 = PatchConv(channels, 96, 11, stride=4)
        self.conv2 = WinogradConv(96, 256, 5, padding=2)
        self.conv3 = WinogradConv(256, 384, 3, padding=1)
        self.conv4 = WinogradConv(384, 384, 3, padding=1)
        self.conv5 = WinogradConv(384, 256, 3, padding=1)
        self.fc6 = nn.Linear(256 * 6 * 6, 4096)
        self.fc7 = nn.Linear(4096, 4096)
        self.fc8 = nn.Linear(4096, classes)
        self.local_norm = LocalResponseNorm()
        self.norms = nn.ModuleList(
            _BatchNorm(size) if batch_norm else nn.Identity()
            for size in (96, 256, 384, 384, 256, 4096)
        )
        self.dropout = nn.Dropout(0.5)
        if not batch_norm:
            self._initialise_as_the_thesis()

    def encode(self, inputs: Tensor) -> Tensor:
        maps = inputs
        convolutions = (self.conv1, self.conv2, self.conv3, self.conv4, self.conv5)
        for number, convolution in enumerate(convolutions, start=1):
            maps = convolution(maps).contiguous(memory_format=torch.channels_last)
            maps = functional.relu(self.norms[number - 1](maps))
            if number in (1, 2):
                maps = self.local_norm(maps)
            if number in (1, 2, 5):
                maps = functional.max_pool2d(maps, 3, stride=2)
        features: Tensor = self.norms[5](self.fc6(maps.flatten(1))[..., None, None])
        return features.flatten(1)

    def forward(self, inputs: Tensor) -> ClassifierOutput:
        features = self.encode(inputs)
        hidden = functional.relu(self.fc7(self.dropout(functional.relu(features))))
        return ClassifierOutput(features, self.fc8(self.dropout(hidden)))

    def _initialise_as_the_thesis(self) -> None:
        """Section 3.3. It names no convolutions for the positive bias; these are Krizhevsky's."""
        positive = (self.conv2, self.conv4, self.conv5, self.fc6, self.fc7)
        for layer in (self.conv1, self.conv3, self.fc8, *positive):
            nn.init.normal_(layer.get_parameter("weight"), std=0.01)
            nn.init.constant_(layer.get_parameter("bias"), 0.5 if layer in positive else 0)
