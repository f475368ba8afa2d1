"""Turns a torch network into the graph that ONNX Runtime runs."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress
from .backbones import KeepFloat
from .failures import root_cause
from .prepared import open_session
from .spec import Network
from .torch_runner import FromBytes


def export_network(network: Network, progress: OnProgress) -> bytes:
    module = FromBytes(network.load(progress))
    example = torch.zeros(1, *network.shape, dtype=torch.uint8)
    sizes = None
    if step := network.size_step:
        sizes = ({axis: step * torch.export.Dim(f"steps{axis}", min=2) for axis in (1, 2)},)
    return export_module(network.name, module, example, network.int8, progress, sizes)


def export_module(
    name: str,
    module: nn.Module,
    example: Tensor,
    int8: bool,
    progress: OnProgress,
    sizes: Any = None,
) -> bytes:
    """A graph for one input at a time, optimised as far as suits every processor."""
    progress(Progress(f"Preparing {name} (first use only)"))
    with _quiet(), tempfile.TemporaryDirectory() as folder:
        exported, optimised = Path(folder, "exported.onnx"), Path(folder, "optimised.onnx")
        try:
            _export(module.eval().requires_grad_(False), example, sizes, int8, exported)
            open_session(exported, save_to=optimised)
        except OSError:
            raise
        except Exception as error:  # torch, onnx and ONNX Runtime each have their own kinds.
            raise WhyalikeError(
                f"cannot prepare {name} for the CPU: {root_cause(error)}"
            ) from error
        return optimised.read_bytes()


def _export(module: nn.Module, example: Tensor, sizes: Any, int8: bool, path: Path) -> None:
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    program = torch.onnx.export(
        module, (example,), input_names=["input"], dynamic_shapes=sizes, verbose=False
    )
    assert program is not None
    model = program.model_proto
    float_nodes = []
    for node in model.graph.node:
        origin = {entry.key: entry.value for entry in node.metadata_props}
        if KeepFloat.__name__ in origin.get("pkg.torch.onnx.class_hierarchy", ""):
            float_nodes.append(node.name)
        del node.metadata_props[:]  # They hold stack traces, with this machine's paths.
    del model.graph.value_info[:]  # The quantiser transposes weights and then trips over these.
    if not int8:
        onnx.save(model, path)
        return
    quantize_dynamic(
        model,
        path,
        op_types_to_quantize=["MatMul"],
        nodes_to_exclude=float_nodes,
        per_channel=True,
        reduce_range=True,  # Without VNNI, full-range weights overflow the 16-bit sums of AVX2.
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
