"""Turns a torch network into the graph that ONNX Runtime runs."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from ..progress import OnProgress, Progress
from .spec import Network
from .torch_runner import FromBytes


def export_graph(network: Network, progress: OnProgress) -> bytes:
    module = FromBytes(network.load(progress), torch.float32).eval()
    progress(Progress(f"Preparing {network.name} (first use only)"))
    example = torch.zeros(1, *network.shape, dtype=torch.uint8)
    with _quiet(), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.onnx")
        torch.onnx.export(
            module, (example,), path, input_names=["input"], external_data=False, verbose=False
        )
        if network.int8:
            _quantise(path)
        return path.read_bytes()


def _quantise(path: Path) -> None:
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    model = onnx.load(path)
    del model.graph.value_info[:]
    # Without VNNI, full-range weights overflow the 16-bit sums of AVX2.
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantiser give advice that is meant for a model's author."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
