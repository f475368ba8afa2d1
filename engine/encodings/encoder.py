"""The one pipeline from prepared pictures to codes, on any device."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks.onnx_runner import OnnxRunner
from ..networks.spec import Network
from ..runtime.arrays import Codes, Floats
from .view import View

Runner = Callable[[NDArray[Any]], Floats]


class Encoder:
    """`device` is a torch device, or None for ONNX Runtime on one thread."""

    def __init__(self, views: Sequence[View], device: str | None = None) -> None:
        self._views = {view.name: view for view in views}
        self._device = device
        self._runners: dict[str, Runner] = {}

    def codes(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, Codes]:
        """For any of the views, by name: its stacked `prepare` outputs -> (n, width)."""
        return {
            name: self._views[name].code(self.features(name, batch))
            for name, batch in inputs.items()
        }

    def features(self, name: str, batch: NDArray[Any]) -> Floats:
        return self.runner(name)(batch)

    def runner(self, name: str) -> Runner:
        """Opened on first use."""
        network = self._views[name].network
        if network is None:
            return np.asarray
        if network.key not in self._runners:
            self._runners[network.key] = self._open(network)
        return self._runners[network.key]

    def _open(self, network: Network) -> Runner:
        if self._device is None:
            return OnnxRunner(network)
        from ..networks.torch_runner import TorchRunner

        return TorchRunner(network, self._device)
