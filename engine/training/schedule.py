"""Where a training stands, and what follows from that: the rate, the checks and the end."""

import math
from dataclasses import dataclass, field

from ..networks.papers.recipes import Recipe

STEPS_BETWEEN_CUTS = 70_000
STEPS_BETWEEN_CHECKS = 2_000
PATIENCE_CHECKS = 5  # So many checks without a new lowest validation loss make a plateau.
MOST_PLATEAUS = 3  # The rate is cut at each of these, and the next one ends the training.
_WARM_UP = 0.05  # Of the budget.


@dataclass(frozen=True, slots=True)
class Budget:
    """Whichever runs out first ends the training. Both count over all its sittings."""

    epochs: float = math.inf
    minutes: float = math.inf


@dataclass(frozen=True, slots=True)
class Check:
    step: int
    epoch: float
    minutes: float
    rate: float
    training_loss: float  # These two are means over the steps since the last check.
    training_accuracy: float
    validation_loss: float
    validation_accuracy: float


@dataclass(slots=True)
class State:
    """With the weights and the optimiser's, all that a checkpoint holds."""

    step: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    loss_sum: float = 0  # Over the steps since the last check.
    accuracy_sum: float = 0
    checks: list[Check] = field(default_factory=list)

    @property
    def unchecked_steps(self) -> int:
        return self.step - (self.checks[-1].step if self.checks else 0)

    @property
    def best(self) -> Check:
        """Among equals the latest, which has trained longest."""
        return max(reversed(self.checks), key=lambda check: check.validation_accuracy)

    @property
    def plateaus(self) -> int:
        lowest, waited, count = math.inf, 0, 0
        for check in self.checks:
            waited = 0 if check.validation_loss < lowest else waited + 1
            lowest = min(lowest, check.validation_loss)
            if waited == PATIENCE_CHECKS:
                waited, count = 0, count + 1
        return count


@dataclass(frozen=True, slots=True)
class Schedule:
    recipe: Recipe
    budget: Budget
    pictures: int
    validation_pictures: int

    @property
    def batch(self) -> int:
        return min(self.recipe.batch, self.pictures)

    def epoch(self, step: int) -> float:
        return step * self.batch / self.pictures

    def spent(self, state: State) -> float:
        """The share of the budget that is used, from 0 to 1."""
        by_epochs = self.epoch(state.step) / self.budget.epochs
        return min(max(by_epochs, state.seconds / 60 / self.budget.minutes), 1)

    def is_over(self, state: State) -> bool:
        return self.spent(state) == 1 or (self.recipe.thesis and state.plateaus > MOST_PLATEAUS)

    def rate(self, state: State) -> float:
        if self.recipe.thesis:
            cuts = state.step // STEPS_BETWEEN_CUTS + min(state.plateaus, MOST_PLATEAUS)
            return self.recipe.rate * 0.1**cuts
        spent = self.spent(state)
        # A long budget needs no more than a hundred steps of warming up.
        warm = min(max(spent / _WARM_UP, (state.step + 1) / 100, 0.1), 1)
        return self.recipe.rate * warm * (1 - spent)

    def check_is_due(self, state: State, spent_before: float) -> bool:
        """After each epoch, and in a long first epoch after each quarter of the budget."""
        if self.is_over(state) or state.unchecked_steps >= STEPS_BETWEEN_CHECKS:
            return True
        if state.unchecked_steps * self.batch < self.validation_pictures:
            return False  # Checking would take longer than training.
        if self.epoch(state.step) < 1:
            return int(4 * self.spent(state)) > int(4 * spent_before)
        return int(self.epoch(state.step)) > int(self.epoch(state.step - 1))
