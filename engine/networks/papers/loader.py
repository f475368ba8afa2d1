"""From a run's settings to its network, and its weights to and from the disk."""

from collections.abc import Mapping
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from ...runtime.disk import StrPath, write_atomically
from ...runtime.errors import WhyalikeError
from .alexnet import AlexNet
from .capsnet_dr import CapsNetDR
from .capsnet_em import CapsNetEM
from .classifier import Classifier
from .cnn import CNN
from .recipes import CHANNELS
from .run_folder import WEIGHTS_FILE, RunSettings, damaged, read_settings


class FeatureEncoder(nn.Module):
    """Pixels in, features out."""

    def __init__(self, network: Classifier) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        return self.network.encode(self.network.standardise(pixels))


def load_encoder(folder: StrPath) -> nn.Module:
    """In eval mode: float (pictures, channels, side, side) in 0..255 -> (pictures, features)."""
    return FeatureEncoder(load_network(Path(folder), read_settings(folder))).eval()


def build_network(settings: RunSettings) -> Classifier:
    channels, classes = CHANNELS[settings.input], len(settings.classes)
    match settings.network:
        case "alexnet":
            return AlexNet(channels, classes, batch_norm=not settings.method.thesis)
        case "capsnet-dr":
            return CapsNetDR(channels, classes)
        case "capsnet-em":
            return CapsNetEM(channels, classes, settings.first_stride)
        case _:
            return CNN(channels, classes)


def load_network(folder: Path, settings: RunSettings) -> Classifier:
    """The network with the weights that did best on the validation pictures."""
    path = folder / WEIGHTS_FILE
    if not path.is_file():
        raise WhyalikeError(f"{folder} has no {WEIGHTS_FILE}. Run its training to the end.")
    with torch.device("meta"):  # Sets no memory aside until the file has proved to fit.
        network = build_network(settings)
    weights = read_tensors(path)
    if _layout(weights) != _layout(network.state_dict()):
        raise damaged(path)
    network.load_state_dict(weights, assign=True)
    return network.eval()


def _layout(tensors: Mapping[str, Tensor]) -> dict[str, object]:
    return {name: (tensor.shape, tensor.dtype) for name, tensor in tensors.items()}


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        tensors = safetensors.torch.load(path.read_bytes())
    except safetensors.SafetensorError:
        raise damaged(path) from None
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise damaged(path)
    return tensors


def write_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    packed = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(packed))
