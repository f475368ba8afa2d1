"""Runs a network on the CPU, from a graph that is exported once and cached."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..progress import OnProgress, ignore_progress
from .prepared import Prepared
from .spec import Network

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it on import.

_EXPORT_VERSION = 1  # Raise it when export.py writes another graph for the same network.


def graph_of(network: Network) -> Prepared:
    def make(progress: OnProgress) -> bytes:
        from .export import export_graph

        return export_graph(network, progress)

    precision = "int8" if network.int8 else "float"
    return Prepared(f"{network.key}-{precision}-{_EXPORT_VERSION}.graph", make)


def session_options() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # Errors only.
    return options


def open_session(graph: bytes, options: Any) -> Any:
    import onnxruntime

    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxRunner:
    def __init__(self, network: Network) -> None:
        graph = graph_of(network).read(ignore_progress)
        self._session = open_session(bytes(graph), session_options())

    def __call__(self, batch: NDArray[Any]) -> Floats:
        # Dynamic int8 scales by the whole input, so in a batch a code would hang on its neighbours.
        return np.concatenate([self._session.run(None, {"input": one[None]})[0] for one in batch])
