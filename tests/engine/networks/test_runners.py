"""The torch runner, which a GPU uses, against the ONNX one, on the CPU."""

import dataclasses

import numpy as np
import pytest
import torch

from whyalike.engine.encodings.built_in import newest
from whyalike.engine.encodings.coder import unit
from whyalike.engine.lanes import DEFAULT_LANES
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.networks.onnx_runner import OnnxRunner
from whyalike.engine.networks.torch_runner import TorchRunner


def cosines(first, second):
    return (unit(first) * unit(second)).sum(axis=1)


@pytest.mark.parametrize("name", [name for name in DEFAULT_LANES if newest(name).network])
def test_every_runner_gives_the_same_features(name, samples):
    view = newest(name)
    paths = sorted(samples.glob("*.jpg"))[::10]
    batch = np.stack([view.prepare(decode_picture(path).pixels) for path in paths])
    onnx = OnnxRunner(view.network)
    on_cpu, in_float = onnx(batch), TorchRunner(view.network, "cpu")(batch)
    in_half = TorchRunner(view.network, "cpu", half=True)(batch[:1])

    assert cosines(on_cpu, in_float).min() > (0.96 if view.network.int8 else 0.9999)
    assert cosines(in_half, in_float[:1]).min() > 0.99
    assert (unit(on_cpu) @ unit(in_float).T).argmax(axis=1).tolist() == [0, 1, 2]
    assert np.array_equal(onnx(batch[1:2]), on_cpu[1:2])


class Card(torch.nn.Module):
    """It has room for so many pictures, and at half precision it overflows on white."""

    def __init__(self, room):
        super().__init__()
        self.room, self.failures = room, 0

    def forward(self, pixels):
        if len(pixels) > self.room:
            self.failures += 1
            raise RuntimeError("CUBLAS_STATUS_ALLOC_FAILED")
        return pixels.flatten(1) @ torch.tensor([[512.0]])


def runner_on(card):
    network = dataclasses.replace(newest("rgb").network, weights=(), build=lambda: card)
    return TorchRunner(network, "cpu", half=True)


def test_a_batch_that_fails_is_halved_for_good():
    batch, card = np.arange(7, dtype=np.uint8).reshape(7, 1, 1, 1), Card(room=3)
    runner = runner_on(card)
    for _ in range(2):
        assert (runner(batch) / 512).ravel().tolist() == list(range(7))
    assert card.failures == 2
    with pytest.raises(RuntimeError, match="ALLOC_FAILED"):
        runner_on(Card(room=0))(batch)


def test_pictures_that_overflow_half_precision_are_redone_in_full():
    batch = np.array([1, 255, 2], np.uint8).reshape(3, 1, 1, 1)
    assert (runner_on(Card(room=4))(batch) / 512).ravel().tolist() == [1, 255, 2]


def test_a_networks_key_follows_its_version_weights_and_constants(tmp_path):
    fitted = tmp_path / "fitted"
    fitted.write_bytes(b"first")
    network = dataclasses.replace(newest("rgb").network, constants=(fitted,))
    other_weights = (network.weights[0], dataclasses.replace(network.weights[1], sha256="0"))
    keys = {
        network.key,
        dataclasses.replace(network, version=0).key,
        dataclasses.replace(network, weights=other_weights).key,
    }
    fitted.write_bytes(b"second")
    assert len(keys | {dataclasses.replace(network).key}) == 4
