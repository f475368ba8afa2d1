"""The precision-recall plot."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from ..runtime.errors import WhyalikeError
from .metrics import RECALL_LEVELS
from .results import FUSED, Scores

_FORMATS = (".png", ".svg", ".pdf")


def check_plot_path(path: Path) -> None:
    """Lets a mistake be reported before the slow work."""
    if find_spec("matplotlib") is None:
        raise WhyalikeError("Plots come with the pip install, and not with the desktop app.")
    if path.suffix.lower() not in _FORMATS:
        raise WhyalikeError(f"The name of the plot {path} must end in {', '.join(_FORMATS)}.")
    if not path.parent.is_dir():
        raise WhyalikeError(f"There is no folder {path.parent} to hold the plot.")


def plot_curves(lanes: Mapping[str, Scores], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    lines = []
    for name, scores in lanes.items():
        colour, width = ("black", 2.5) if name == FUSED else (None, 1.5)
        lines += axes.plot(RECALL_LEVELS, scores.curve, color=colour, linewidth=width)
    axes.set(xlabel="Recall", ylabel="Interpolated precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.set_title(title, parse_math=False)
    names = [f"{name} (mAP {scores.map:.1%})" for name, scores in lanes.items()]
    figure.legend(lines, names, loc="outside right center", frameon=False)
    figure.savefig(path)
