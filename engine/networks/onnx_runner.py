"""Runs a network on the CPU, from a graph that is exported once and cached."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Floats
from ..runtime.progress import OnProgress, ignore_progress
from .prepared import Prepared, open_session
from .spec import Network

EXPORT_VERSION = 2  # Raise it when export.py writes another graph for the same network.


def graph_of(network: Network) -> Prepared:
    def make(progress: OnProgress) -> bytes:
        from .export import export_network

        return export_network(network, progress)

    precision = "int8" if network.int8 else "float"
    return Prepared(f"{network.key}-{precision}-{EXPORT_VERSION}", ".onnx", make)


class OnnxRunner:
    def __init__(self, network: Network) -> None:
        self._session = open_session(graph_of(network).ensure(ignore_progress))

    def __call__(self, batch: NDArray[Any]) -> Floats:
        # Dynamic int8 scales by the whole input, so in a batch a code would hang on its neighbours.
        return np.concatenate([self._session.run(None, {"input": one[None]})[0] for one in batch])
