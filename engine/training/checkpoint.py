"""All that is needed to carry a training on, in one file that is replaced whole or not at all."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from ..networks.papers.loader import read_tensors, write_tensors
from ..networks.papers.run_folder import damaged
from .schedule import Check, State


def save(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, state: State) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in moments.items()}
    record = bytearray(json.dumps(asdict(state)), "ascii")
    write_tensors(path, tensors | {"state": torch.frombuffer(record, dtype=torch.uint8)})


def restore(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> State:
    tensors = read_tensors(path)
    weights = {}
    saved = optimiser.state_dict()
    try:
        record = json.loads(tensors.pop("state").numpy().tobytes())
        for key, tensor in tensors.items():
            match key.split("/"):
                case ["network", name]:
                    weights[name] = tensor
                case ["optimiser", number, name]:
                    saved["state"].setdefault(int(number), {})[name] = tensor
        network.load_state_dict(weights)
        optimiser.load_state_dict(saved)
        return State(**record | {"checks": [Check(**check) for check in record["checks"]]})
    except KeyError, RuntimeError, TypeError, ValueError:
        raise damaged(path) from None
