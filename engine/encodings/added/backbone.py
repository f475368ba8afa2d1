"""Views of any timm or torchvision model: FAMILY:MODEL, or FAMILY:MODEL:FILE with given weights."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...networks.failures import require_torch
from ...networks.spec import LocalFile, Network
from ...runtime.disk import file_hash, write_atomically
from ...runtime.progress import OnProgress
from .. import inputs
from ..definition import Definition
from . import Kind, Options, existing_file

if TYPE_CHECKING:
    from torch import nn

_WEIGHTS_FILE = "weights.safetensors"
_BITS = 2048
_FC6_UNITS = 4096


def _copy_in(source: str, folder: Path, progress: OnProgress) -> Options:
    family, model, *given = source.split(":", 2)
    file = existing_file(given[0]) if given else None
    require_torch(f"a view of {source}")
    from safetensors.torch import save

    from ...networks import custom

    backbone = custom.create_backbone(family, model)
    if file:
        custom.fill(backbone, custom.read_weights(file), str(file))
    else:
        custom.fill(backbone, custom.published_weights(family, model, progress), source)
    # safetensors refuses tensors that share memory, as tied layers do.
    state = {key: value.contiguous().clone() for key, value in backbone.model.state_dict().items()}
    write_atomically(folder / _WEIGHTS_FILE, save(state))
    return {
        "family": family,
        "model": model,
        "weights": file_hash(folder / _WEIGHTS_FILE),
        "side": backbone.side,
        "fc6": backbone.is_fc6,
        "licence": "that of the given file" if file else backbone.licence,
    }


def _define(name: str, options: Options, folder: Path) -> Definition:
    family, model, side = options["family"], options["model"], options["side"]

    def build(weights: Path) -> nn.Module:
        from ...networks.custom import custom_network

        return custom_network(family, model, weights)

    # In float32: int8 ruins some networks, and nobody has measured this one.
    network = Network(
        name=f"{family}-{model}",
        version=1,
        weights=(LocalFile(folder / _WEIGHTS_FILE, options["weights"]),),
        licence=options["licence"],
        build=build,
        shape=(side, side, 3),
    )
    return Definition(
        lane=name,
        label=name,
        prepare=lambda pixels: inputs.resized(pixels, side, side),
        render=inputs.rgb,
        network=network,
        bits=_FC6_UNITS if options["fc6"] else _BITS,
        projected=not options["fc6"],
    )


KIND = Kind(_copy_in, _define)
