"""Any timm or torchvision classifier, cut down to the layer that describes a picture."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import timm
import torch
import torchvision
from torch import Tensor, nn

from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from .backbones import Normalise, timm_backbone
from .failures import root_cause
from .hub import download


@dataclass(frozen=True)
class Backbone:
    """A model with random weights, and what its makers say of its input."""

    model: nn.Module
    side: int
    mean: Sequence[float]
    std: Sequence[float]
    licence: str
    is_fc6: bool  # It ends in its first fully connected layer, whose signs are the thesis's code.


def custom_network(family: str, name: str, weights: Path) -> nn.Module:
    backbone = create_backbone(family, name)
    fill(backbone, read_weights(weights), str(weights))
    return nn.Sequential(Normalise(backbone.mean, backbone.std), backbone.model, nn.Flatten())


def create_backbone(family: str, name: str) -> Backbone:
    return _from_timm(name) if family == "timm" else _from_torchvision(name)


def fill(backbone: Backbone, state: dict[str, Tensor], origin: str) -> None:
    """Weights of the layers that were cut off are ignored, so any number of classes will do."""
    try:
        missing = backbone.model.load_state_dict(state, strict=False).missing_keys
    except RuntimeError as error:
        raise WhyalikeError(f"{origin} holds another model: its layers differ in size") from error
    if missing:
        raise WhyalikeError(f"{origin} holds another model: it has no {missing[0]}")


def read_weights(path: Path) -> dict[str, Tensor]:
    """A safetensors file, or a torch file that holds tensors and nothing that could run."""
    try:
        if path.suffix.lower() == ".safetensors":
            state = safetensors.torch.load_file(path)
        else:
            state = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # A damaged archive or pickle can raise almost anything.
        raise WhyalikeError(
            f"{path} is not a file of plain weights: save the model's state_dict()"
        ) from error
    if not isinstance(state, dict) or not all(isinstance(v, Tensor) for v in state.values()):
        raise WhyalikeError(f"{path} holds more than weights: save the model's state_dict() alone")
    return state


def published_weights(family: str, name: str, progress: OnProgress) -> dict[str, Tensor]:
    if family == "timm":
        repo = _timm_settings(name).hf_hub_id
        if not repo:
            raise WhyalikeError(f"timm has no weights for {name} on the hub: use timm:{name}:FILE")
        with tempfile.TemporaryDirectory() as folder:  # The library keeps its own copy.
            file = "model.safetensors"
            path = download(repo, "main", file, None, Path(folder, file), progress)
            return dict(timm_backbone(name, path).state_dict())
    progress(Progress(f"Downloading torchvision's {name}", unit="B"))
    published = torchvision.models.get_model_weights(name).DEFAULT
    try:
        return dict(published.get_state_dict(progress=False, check_hash=True, weights_only=True))
    except (OSError, RuntimeError) as error:
        raise WhyalikeError(
            f"cannot download torchvision's {name} ({root_cause(error)}): "
            f"give its weights as torchvision:{name}:FILE"
        ) from error


def _timm_settings(name: str) -> Any:
    try:
        if timm.is_model(name) and (settings := timm.get_pretrained_cfg(name)):
            return settings
    except RuntimeError:  # An unknown tag after the dot.
        pass
    raise WhyalikeError(f"timm has no model named {name!r}")


def _from_timm(name: str) -> Backbone:
    settings = _timm_settings(name)
    model: Any = timm.create_model(name, num_classes=0)
    if is_fc6 := isinstance(model, timm.models.VGG):
        model.pre_logits.act1 = model.pre_logits.fc2 = model.pre_logits.act2 = nn.Identity()
    licence = settings.license or "see its model card"
    return Backbone(model, settings.input_size[1], settings.mean, settings.std, licence, is_fc6)


def _from_torchvision(name: str) -> Backbone:
    models = torchvision.models
    if name not in models.list_models(models):
        raise WhyalikeError(f"torchvision has no classifier named {name!r}")
    transform = models.get_model_weights(name).DEFAULT.transforms()
    side = transform.crop_size[0]
    options: dict[str, object] = {}
    if name in ("googlenet", "inception_v3"):  # What torchvision sets when it loads their weights.
        options = {"aux_logits": False, "transform_input": True, "init_weights": False}
    elif name.startswith("vit_"):
        options = {"image_size": side}
    model = models.get_model(name, **options)
    if is_fc6 := isinstance(model, models.VGG | models.AlexNet):
        first = [isinstance(layer, nn.Linear) for layer in model.classifier].index(True)
        model.classifier = model.classifier[: first + 1]
    else:
        weighted = [
            path
            for path, layer in model.named_modules()
            if isinstance(layer, nn.Linear | nn.Conv2d)
        ]
        model.set_submodule(weighted[-1], nn.Identity())
    licence = "see torchvision's terms for its weights"
    return Backbone(model, side, transform.mean, transform.std, licence, is_fc6)
