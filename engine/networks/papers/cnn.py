"""The capsule paper's baseline: the two-convolution MNIST network of TensorFlow's layers guide."""

from torch import Tensor, nn

from .classifier import Classifier, ClassifierOutput

SIDE = 28


class CNN(Classifier):
    """The features are the 1,024 units of the hidden layer."""

    def __init__(self, channels: int, classes: int) -> None:
        super().__init__(channels, SIDE)
        self.body = nn.Sequential(
            *(nn.Conv2d(channels, 32, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(32, 64, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Linear(64 * 7 * 7, 1024), nn.ReLU()),
        )
        self.head = nn.Sequential(nn.Dropout(0.4), nn.Linear(1024, classes))

    def forward(self, inputs: Tensor) -> ClassifierOutput:
        features = self.body(inputs)
        return ClassifierOutput(features, self.head(features))
