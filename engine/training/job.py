"""One training from start to end: read the pictures, train, test, and fill the RUN folder."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import filelock
import numpy as np
import torch
import xxhash

from ..networks import devices
from ..networks.failures import root_cause
from ..networks.papers import run_folder as run
from ..networks.papers.loader import load_network
from ..networks.papers.recipes import RECIPES, recipe_name
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress, ignore_progress
from . import idx
from .loop import Trainer
from .machine import tuned_for_training
from .pictures import OnSkip, Pictures, reader
from .plots import plot_accuracy
from .schedule import Budget, Check
from .scoring import TestScores, score
from .splits import split

_LOCK_FILE = ".training.lock"
_RESULT_FILES = (run.CHECKPOINT_FILE, run.WEIGHTS_FILE, run.METRICS_FILE, run.PLOT_FILE)


@dataclass(frozen=True, slots=True)
class TrainingConfig:
    network: str
    data: Path
    out: Path
    input: str | None = None  # By default intensity for IDX files, and otherwise rgb.
    recipe: str | None = None
    epochs: float | None = None
    minutes: float | None = None
    pictures: int | None = None  # Train on no more than these.
    first_stride: int = 1
    seed: int = 0
    device: str = "auto"
    restart: bool = False


@dataclass(frozen=True, slots=True)
class Metrics:
    """What metrics.json holds."""

    training_pictures: int
    validation_pictures: int
    skipped_pictures: int
    epochs: float
    minutes: float
    cpu_minutes: float
    device: str
    threads: int
    chosen: Check  # The weights are from this check.
    test: TestScores
    checks: list[Check]


def train(
    config: TrainingConfig, progress: OnProgress = ignore_progress, on_skip: OnSkip | None = None
) -> Metrics:
    """Unreadable pictures are left out, and passed to `on_skip` with the reason."""
    recipe = recipe_name(config.network, config.recipe)
    method = RECIPES[config.network][recipe]
    if config.first_stride != 1 and config.network != "capsnet-em":
        raise WhyalikeError("Only capsnet-em has a first stride to choose.")
    device, description = devices.choose_device(config.device)
    if config.device == "auto" and device == "cpu" and devices.has_gpu():
        progress(Progress("Starting", warning=f"Training runs on {description}."))
    input = config.input or ("intensity" if idx.holds_idx(config.data) else "rgb")
    splits = split(config.data, config.seed, config.pictures)
    budget = Budget(
        config.epochs or (math.inf if config.minutes else method.epochs), config.minutes or math.inf
    )
    skipped: list[str] = []

    def skip(path: str, reason: str) -> None:
        skipped.append(path)
        if on_skip:
            on_skip(path, reason)

    with _claimed(config), reader(input) as read, tuned_for_training(), _gpu_failures(device):
        training = Pictures("training", splits.train, method.training_side, read, skip, progress)
        if len(absent := np.setdiff1d(np.arange(len(splits.classes)), training.labels)):
            name = splits.classes[absent[0]]
            raise WhyalikeError(f"The class {name!r} has no readable picture to train on.")
        validation = Pictures("validation", splits.validation, method.side, read, skip, progress)
        test = Pictures("test", splits.test, method.side, read, skip, progress)
        digest = xxhash.xxh3_128_hexdigest((training.digest + validation.digest).encode())
        settings = run.RunSettings(
            config.network, recipe, input, config.first_stride, config.seed, splits.classes, digest
        )
        _begin(config, settings)
        trainer = Trainer(config.out, settings, budget, training, validation, device)
        trainer.run(progress)
        state = trainer.state
        del trainer  # An AlexNet and its optimiser hold a gigabyte.
        chosen = load_network(config.out, settings).to(device)
        metrics = Metrics(
            training_pictures=len(training),
            validation_pictures=len(validation),
            skipped_pictures=len(skipped),
            epochs=state.checks[-1].epoch,
            minutes=state.seconds / 60,
            cpu_minutes=state.cpu_seconds / 60,
            device=device,
            threads=torch.get_num_threads(),
            chosen=state.best,
            test=score(chosen, test, settings.binary, progress),
            checks=state.checks,
        )
        run.write_json(config.out / run.METRICS_FILE, asdict(metrics))
        plot_accuracy(config.out / run.PLOT_FILE, config.network, state, metrics.test)
    return metrics


@contextmanager
def _gpu_failures(device: str) -> Iterator[None]:
    """The CPU might take days, so whether it should go on is the user's to say."""
    try:
        yield
    except RuntimeError as error:
        if device == "cpu":
            raise
        raise WhyalikeError(
            f"The GPU failed ({root_cause(error)}). The same command carries on from the last"
            " checkpoint, and with --device cpu does so without the GPU."
        ) from error


@contextmanager
def _claimed(config: TrainingConfig) -> Iterator[None]:
    """Holds the RUN folder against a second training. Refuses a folder that is something else."""
    if config.out.resolve().is_relative_to(config.data.resolve()):
        raise WhyalikeError(
            f"{config.out} is inside {config.data}, where it would be taken for a class."
        )
    if config.out.exists() and not config.out.is_dir():
        raise WhyalikeError(f"{config.out} is a file, not a folder.")
    config.out.mkdir(parents=True, exist_ok=True)
    # The lock file marks a RUN even when its settings are damaged.
    if not (config.out / _LOCK_FILE).exists() and any(config.out.iterdir()):
        try:
            run.read_settings(config.out)
        except WhyalikeError:
            raise WhyalikeError(f"{config.out} holds other files. Choose a new folder.") from None
    try:
        with filelock.FileLock(config.out / _LOCK_FILE, timeout=0):
            for draft in config.out.glob("tmp*.draft"):  # Left by a kill while saving.
                draft.unlink()
            yield
    except filelock.Timeout:
        raise WhyalikeError(f"Another training is writing to {config.out}.") from None


def _begin(config: TrainingConfig, settings: run.RunSettings) -> None:
    """Never overwrites earlier work unless the config says to restart."""
    if config.restart:
        for name in _RESULT_FILES:
            (config.out / name).unlink(missing_ok=True)
    if not any((config.out / name).exists() for name in _RESULT_FILES):
        run.write_settings(config.out, settings)
        return
    advice = "Choose another folder, or replace it with --restart."
    earlier = run.read_settings(config.out)
    for name in (field.name for field in fields(settings)):
        if getattr(earlier, name) != getattr(settings, name):
            what = "other pictures" if name in ("classes", "data") else f"another {name}"
            raise WhyalikeError(
                f"{config.out} holds a training with {what.replace('_', ' ')}. {advice}"
            )
    if (config.out / run.METRICS_FILE).exists() and not (config.out / run.CHECKPOINT_FILE).exists():
        raise WhyalikeError(f"{config.out} has no checkpoint to carry on from. {advice}")
