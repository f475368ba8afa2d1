"""The precision-recall plot."""

import io
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from ..lanes import FUSED
from ..runtime.errors import WhyalikeError
from ..runtime.outputs import check_output, write_output
from .metrics import RECALL_LEVELS
from .results import Scores

_FORMATS = (".png", ".svg", ".pdf")
_MARK = "whyalike precision and recall"  # Its title, so that the next plot may replace it.
# Earlier releases left no mark, and only their SVG spells out its labels.
_UNMARKED_LABELS = (b"<!-- Interpolated precision -->", b"<!-- Recall -->", b" (mAP ")
_LARGEST_BYTES = 8 << 20


def check_plot_path(path: Path) -> None:
    """Lets a mistake be reported before the slow work."""
    if find_spec("matplotlib") is None:
        raise WhyalikeError("Plots come with the pip install, and not with the desktop app.")
    if path.suffix.lower() not in _FORMATS:
        raise WhyalikeError(f"The name of the plot {path} must end in {', '.join(_FORMATS)}.")
    check_output(path, _is_our_plot)


def _is_our_plot(file: BinaryIO) -> bool:
    content = file.read(_LARGEST_BYTES)
    return _MARK.encode() in content or all(label in content for label in _UNMARKED_LABELS)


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
    data = io.BytesIO()
    figure.savefig(data, format=path.suffix[1:].lower(), metadata={"Title": _MARK})
    write_output(path, data.getvalue(), _is_our_plot)
