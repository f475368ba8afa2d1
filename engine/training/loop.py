"""The one training loop."""

import math
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..networks.papers.classifier import Classifier
from ..networks.papers.loader import build_network, write_tensors
from ..networks.papers.recipes import Recipe
from ..networks.papers.run_folder import CHECKPOINT_FILE, WEIGHTS_FILE, RunSettings
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from . import checkpoint
from .batches import batch_indices, random_crops
from .pictures import Pictures
from .schedule import Budget, Check, Schedule, State
from .scoring import count_right, load_inputs, parts, validate

SECONDS_BETWEEN_SAVES = 5.0
_SAVING_SHARE = 0.04  # Of the time, at most: an AlexNet's checkpoint is 700 MB.


class Trainer:
    """Carries on from the checkpoint in `folder`, if there is one."""

    def __init__(
        self,
        folder: Path,
        settings: RunSettings,
        budget: Budget,
        train: Pictures,
        validation: Pictures,
        device: str,
    ) -> None:
        self._folder, self._settings = folder, settings
        self._train, self._validation = train, validation
        self._schedule = Schedule(settings.method, budget, len(train), len(validation))
        torch.manual_seed(settings.seed)
        self._network = build_network(settings).to(device)
        _fit_standardising(self._network, train, settings.method)
        self._optimiser = make_optimiser(self._network, settings.method)
        self._unsaved_best: dict[str, Tensor] | None = None
        self.state = State()
        if (folder / CHECKPOINT_FILE).exists():
            self.state = checkpoint.restore(
                folder / CHECKPOINT_FILE, self._network, self._optimiser
            )

    def run(self, progress: OnProgress) -> None:
        """Until the budget is spent. Each picture's worth of work is saved within moments."""
        state, schedule = self.state, self._schedule
        save_at = state.seconds + SECONDS_BETWEEN_SAVES
        task = f"Training {self._settings.network}"
        first_step = state.step
        while not schedule.is_over(state):
            spent, rate = schedule.spent(state), schedule.rate(state)
            seen = state.step * schedule.batch
            progress(Progress(task, seen, round(seen / spent) if spent else None, "pictures"))
            started, cpu_started = time.monotonic(), time.process_time()
            self._step(rate, spent)
            if schedule.check_is_due(state, spent):
                self._check(rate)
            state.seconds += time.monotonic() - started
            state.cpu_seconds += time.process_time() - cpu_started
            if state.seconds >= save_at and not schedule.is_over(state):
                started = time.monotonic()
                self._save()
                saving = time.monotonic() - started
                state.seconds += saving
                save_at = state.seconds + max(SECONDS_BETWEEN_SAVES, saving / _SAVING_SHARE)
        if state.unchecked_steps or state.step > first_step:
            if state.unchecked_steps:
                self._check(schedule.rate(state))
            self._save()

    def _step(self, rate: float, spent: float) -> None:
        network, state, seed = self._network.train(), self.state, self._settings.seed
        torch.manual_seed(np.random.SeedSequence([seed, state.step]).generate_state(1)[0])
        batch = batch_indices(seed, state.step, self._schedule.batch, len(self._train))
        self._optimiser.zero_grad()
        for indices in parts(network, batch):
            inputs, labels = load_inputs(network, self._train, indices)
            inputs = random_crops(inputs, self._settings.method)
            output = network(inputs)
            loss = network.loss(output, inputs, labels, spent) * len(indices) / len(batch)
            loss.backward()
            state.loss_sum += loss.item()
            state.accuracy_sum += count_right(output, labels) / len(batch)
        self._stop_unless_finite(state.loss_sum)
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        state.step += 1

    def _check(self, rate: float) -> None:
        state = self.state
        loss, accuracy = validate(self._network, self._validation)
        self._stop_unless_finite(loss)
        check = Check(
            step=state.step,
            epoch=self._schedule.epoch(state.step),
            minutes=state.seconds / 60,
            rate=rate,
            training_loss=state.loss_sum / state.unchecked_steps,
            training_accuracy=state.accuracy_sum / state.unchecked_steps,
            validation_loss=loss,
            validation_accuracy=accuracy,
        )
        state.checks.append(check)
        state.loss_sum = state.accuracy_sum = 0
        if state.best is check:
            weights = self._network.state_dict()
            self._unsaved_best = {name: weights[name].to("cpu", copy=True) for name in weights}

    def _save(self) -> None:
        # The weights go first, so that no checkpoint names a best that never reached the disk.
        if self._unsaved_best:
            write_tensors(self._folder / WEIGHTS_FILE, self._unsaved_best)
            self._unsaved_best = None
        checkpoint.save(self._folder / CHECKPOINT_FILE, self._network, self._optimiser, self.state)

    def _stop_unless_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise WhyalikeError(
                f"The training diverged at step {self.state.step:,}."
                " Train again with --restart and another --seed."
            )


def make_optimiser(network: Classifier, recipe: Recipe) -> torch.optim.Optimizer:
    parameters, decay = network.parameters(), recipe.weight_decay
    if recipe.thesis:
        return torch.optim.SGD(parameters, recipe.rate, 0.9, weight_decay=decay, fused=True)
    return torch.optim.AdamW(parameters, recipe.rate, (0.9, 0.99), weight_decay=decay, fused=True)


def _fit_standardising(network: Classifier, train: Pictures, recipe: Recipe) -> None:
    mean = torch.from_numpy(train.mean).permute(2, 0, 1)
    network.standardise.mean.copy_(mean if recipe.thesis else mean.mean((1, 2), keepdim=True))
    network.standardise.spread.fill_(1 if recipe.thesis else train.spread)
