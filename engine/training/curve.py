"""The capsule paper's learning curve: test accuracy by the number of training pictures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from ..networks.papers.run_folder import write_json
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, ignore_progress
from .job import TrainingConfig, train
from .pictures import OnSkip
from .plots import plot_curve
from .splits import split

TABLE_FILE = "curve.json"
PLOT_FILE = "curve.png"


@dataclass(frozen=True, slots=True)
class Curve:
    sizes: list[int]
    shown: int  # Pictures that each training saw, counting repeats.
    accuracies: dict[str, list[float]]  # For each network, one for each size.


def learning_curve(
    config: TrainingConfig,
    sizes: Sequence[int],
    shown: int,
    progress: OnProgress = ignore_progress,
    on_skip: OnSkip | None = None,
) -> Curve:
    """Trains the network and the CNN on each size, each in a RUN of its own inside `config.out`.

    Every training is shown as many pictures, so the sizes differ in data, not in computing.
    """
    sizes = sorted(set(sizes))
    for size in (sizes[0], sizes[-1]):  # Refuse now what would fail hours in.
        split(config.data, config.seed, size)
    if shown < sizes[-1]:
        raise WhyalikeError(f"Showing {shown:,} pictures would not get through {sizes[-1]:,}.")
    baseline = replace(config, network="cnn", first_stride=1)
    curve = Curve(sizes, shown, {baseline.network: [], config.network: []})
    for size in sizes:
        for each in (baseline, config):
            out = config.out / f"{each.network}-{size}"
            metrics = train(
                replace(each, out=out, pictures=size, epochs=shown / size), progress, on_skip
            )
            curve.accuracies[each.network].append(metrics.test.accuracy)
    write_json(config.out / TABLE_FILE, asdict(curve))
    plot_curve(config.out / PLOT_FILE, sizes, curve.accuracies)
    return curve
