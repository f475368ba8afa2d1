"""A RUN folder: what a training leaves behind, and what a view reads of it.

Reading the settings imports no torch. Tensors are kept as safetensors, so nothing is unpickled.
"""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ...runtime.disk import StrPath, write_atomically
from ...runtime.errors import WhyalikeError
from .recipes import CHANNELS, RECIPES, Recipe

SETTINGS_FILE = "settings.json"
WEIGHTS_FILE = "weights.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
METRICS_FILE = "metrics.json"
PLOT_FILE = "accuracy.png"

_FORMAT = 1


@dataclass(frozen=True, slots=True)
class RunSettings:
    """All that must stay the same for a training to carry on from its checkpoint."""

    network: str
    recipe: str
    input: str
    first_stride: int  # Of CapsNet-EM's first convolutional capsule layer.
    seed: int
    classes: list[str]
    data: str  # A digest of the pictures and their split.

    @property
    def method(self) -> Recipe:
        return RECIPES[self.network][self.recipe]

    @property
    def side(self) -> int:
        return self.method.side

    @property
    def resize(self) -> int:
        """A query's shorter side before the centre crop. The thesis scales it straight to 227."""
        return self.side

    @property
    def features(self) -> int:
        return {"alexnet": 4096, "cnn": 1024}.get(self.network, 16 * len(self.classes))

    @property
    def binary(self) -> bool:
        """True where the code is `features > 0`, and False where it is the features themselves."""
        return self.network == "alexnet"


def write_settings(folder: Path, settings: RunSettings) -> None:
    record = {"format": _FORMAT, **asdict(settings), "method": asdict(settings.method)}
    write_json(folder / SETTINGS_FILE, record)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=2).encode() + b"\n")


def read_settings(folder: StrPath) -> RunSettings:
    path = Path(folder, SETTINGS_FILE)
    if not path.is_file():
        raise WhyalikeError(f"{folder} is not the folder of a training: it has no {SETTINGS_FILE}.")
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != _FORMAT:
            raise WhyalikeError(f"{folder} was trained by another version of whyalike.")
        settings = RunSettings(**{field.name: record[field.name] for field in fields(RunSettings)})
        if _is_sound(settings):
            return settings
    except ValueError, KeyError, TypeError, RecursionError:
        pass
    raise damaged(path)


def _is_sound(settings: RunSettings) -> bool:
    return (
        settings.recipe in RECIPES[settings.network]
        and settings.input in CHANNELS
        and type(settings.first_stride) is int
        and settings.first_stride in (1, 2)
        and isinstance(settings.classes, list)
        and len(settings.classes) > 1
    )


def damaged(path: Path) -> WhyalikeError:
    return WhyalikeError(f"{path} is damaged. Train again with --restart.")
