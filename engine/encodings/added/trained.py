"""Views of a network that `whyalike train` made. The library keeps its own copy of the weights."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...networks.failures import require_torch
from ...networks.papers.recipes import CHANNELS
from ...networks.papers.run_folder import SETTINGS_FILE, WEIGHTS_FILE, read_settings
from ...networks.spec import LocalFile, Network
from ...runtime.disk import file_hash, write_atomically
from ...runtime.errors import WhyalikeError
from ...runtime.progress import OnProgress
from ..definition import Definition
from ..inputs import INPUTS, as_picture, centre_crop
from . import Kind, Options

if TYPE_CHECKING:
    from torch import nn


def _load(folder: Path) -> nn.Module:
    from ...networks.papers.loader import load_encoder

    return load_encoder(folder)


def _copy_in(source: str, folder: Path, progress: OnProgress) -> Options:
    run = Path(source).expanduser()
    if not run.is_dir():
        raise WhyalikeError(
            f"{source} is no source of a view: give the folder of a training, "
            "timm:MODEL, torchvision:MODEL or forest:FILE"
        )
    settings = read_settings(run)
    require_torch(f"a view of {source}")
    _load(run)  # So that damage is reported by the user's path, not by our copy's.
    for name in (SETTINGS_FILE, WEIGHTS_FILE):
        write_atomically(folder / name, (run / name).read_bytes())
    return {"weights": file_hash(folder / WEIGHTS_FILE), "features": settings.features}


def _define(name: str, options: Options, folder: Path) -> Definition:
    run = read_settings(folder)
    transform = INPUTS[run.input]
    network = Network(
        name=run.network,
        version=1,
        weights=(LocalFile(folder / WEIGHTS_FILE, options["weights"]),),
        licence="the trainer's own",
        build=lambda weights: _load(weights.parent),
        shape=(run.side, run.side, CHANNELS[run.input]),
        half=run.binary,  # Routing between capsules overflows at half precision.
        constants=(folder / SETTINGS_FILE,),
    )
    return Definition(
        lane=name,
        label=name,
        prepare=lambda pixels: transform(centre_crop(pixels, run.resize, run.side)),
        render=lambda pixels: as_picture(transform(pixels)),
        network=network,
        bits=run.features if run.binary else None,
        projected=False,
    )


KIND = Kind(_copy_in, _define)
