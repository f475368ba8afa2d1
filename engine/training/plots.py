"""Accuracy by epoch, and by the number of training pictures."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..runtime.disk import write_atomically
from .schedule import State
from .scoring import TestScores


def plot_accuracy(path: Path, network: str, state: State, test: TestScores) -> None:
    with _accuracy_axes(path, network, "Epoch") as axes:
        epochs = [check.epoch for check in state.checks]
        training = [check.training_accuracy for check in state.checks]
        validation = [check.validation_accuracy for check in state.checks]
        axes.plot(epochs, training, ".-", label="training (mean since the last point)")
        axes.plot(epochs, validation, ".-", label="validation")
        chosen = f"test, of the chosen weights: {test.accuracy:.2%}"
        axes.plot(state.best.epoch, test.accuracy, "k*", markersize=12, label=chosen)
        axes.axhline(test.chance_accuracy, color="grey", linestyle=":", label="chance")
        axes.set_xlim(left=0)


def plot_curve(path: Path, sizes: Sequence[int], accuracies: Mapping[str, Sequence[float]]) -> None:
    with _accuracy_axes(path, "Learning curve, on the test set", "Training pictures") as axes:
        for network, values in accuracies.items():
            axes.semilogx(sizes, values, "o-", label=network)
        axes.minorticks_off()
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])


@contextmanager
def _accuracy_axes(path: Path, title: str, across: str) -> Iterator[Axes]:
    figure = Figure(figsize=(7, 4.5), dpi=120, layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=across, ylabel="Accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    yield axes
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_atomically(path, picture.getvalue())
