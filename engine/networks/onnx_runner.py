"""Runs a network on the CPU, from a graph that is exported once and cached."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Floats
from ..runtime.progress import OnProgress, ignore_progress
from .prepared import Prepared
from .spec import Network

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it on import.

EXPORT_VERSION = 2  # Raise it when export.py writes another graph for the same network.


def graph_of(network: Network) -> Prepared:
    def make(progress: OnProgress) -> bytes:
        from .export import export_network

        return export_network(network, progress)

    precision = "int8" if network.int8 else "float"
    return Prepared(f"{network.key}-{precision}-{EXPORT_VERSION}", ".onnx", make)


def open_session(graph: Path, save_to: Path | None = None) -> Any:
    """A session on one thread. `save_to` keeps the optimisations that suit every processor."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # Errors only.
    if save_to is not None:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(save_to)
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is several times slower.
    )


class OnnxRunner:
    def __init__(self, network: Network) -> None:
        self._session = open_session(graph_of(network).ensure(ignore_progress))

    def __call__(self, batch: NDArray[Any]) -> Floats:
        # Dynamic int8 scales by the whole input, so in a batch a code would hang on its neighbours.
        return np.concatenate([self._session.run(None, {"input": one[None]})[0] for one in batch])
