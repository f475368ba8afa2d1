"""The fast layers give the outputs and gradients of the plain ones."""

import pytest
import torch
from torch.nn import functional

from support import direct_capsules
from whyalike.engine.networks.papers import capsnet_em
from whyalike.engine.networks.papers.alexnet import LocalResponseNorm
from whyalike.engine.networks.papers.capsnet_dr import CapsNetDR, margin_loss
from whyalike.engine.networks.papers.capsnet_em import CapsNetEM, spread_loss
from whyalike.engine.networks.papers.convolutions import PatchConv, WinogradConv


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def assert_near(actual, expected, share):
    assert expected.norm() > 0
    assert (actual - expected).norm() <= share * expected.norm()


def assert_same_step(network, direct, inputs, share=1e-6):
    labels = torch.arange(len(inputs)) % 3
    results = []
    for verdict in (network(inputs), direct(network, inputs)):
        loss = network.loss(verdict, inputs, labels, spent=0.5)
        gradients = torch.autograd.grad(loss, list(network.parameters()))
        results.append([verdict.features, verdict.scores, *gradients])
    for fast, plain in zip(*results, strict=True):
        assert_near(fast, plain, share)


def test_capsnet_dr_equals_the_direct_transcription():
    network = CapsNetDR(channels=3, classes=4).double()
    with torch.no_grad():
        network.transforms *= 10  # Long predictions, so that routing departs from an even split.
    inputs = torch.randn(8, 3, 28, 28).double()
    assert_same_step(network, direct_capsules.capsnet_dr, inputs)


@pytest.mark.parametrize(("first_stride", "pictures"), [(1, 1), (2, 3)])
@pytest.mark.parametrize(("tiny", "share"), [(1e-12, 1e-6), (capsnet_em.TINY, 1e-4)])
def test_capsnet_em_equals_the_direct_transcription(
    first_stride, pictures, tiny, share, monkeypatch
):
    """The guard against dividing by zero enters the two forms differently."""
    for module in (capsnet_em, direct_capsules):
        monkeypatch.setattr(module, "TINY", tiny)
    network = CapsNetEM(channels=3, classes=4, first_stride=first_stride).double()
    for layer in (network.first, network.second, network.last):
        torch.nn.init.normal_(layer.beta_a, std=0.3)
        torch.nn.init.normal_(layer.beta_u, std=0.3)
    inputs = torch.randn(pictures, 3, 28, 28).double()
    assert_same_step(network, direct_capsules.capsnet_em, inputs, share)


@pytest.mark.parametrize("network", [CapsNetDR, CapsNetEM])
def test_a_blank_picture_gives_finite_gradients(network):
    network, inputs = network(channels=1, classes=2), torch.zeros(1, 1, 28, 28)
    network.loss(network(inputs), inputs, torch.tensor([0]), spent=0).backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize(
    ("side", "size", "stride", "padding"),
    [(20, 9, 2, 0), (27, 5, 1, 2), (13, 3, 1, 1), (31, 7, 3, 2), (4, 4, 1, 0)],
)
def test_winograd_equals_convolution(side, size, stride, padding):
    layer = WinogradConv(6, 5, size, stride, padding)
    torch.nn.init.normal_(layer.bias, std=0.1)
    maps = torch.randn(8, 6, side, side, requires_grad=True)
    plain = functional.conv2d(maps, layer.weight.permute(3, 2, 0, 1), layer.bias, stride, padding)
    direction, leaves = torch.randn_like(plain), [maps, layer.weight, layer.bias]
    fast = layer(maps)
    assert_near(fast, plain, 2e-4)
    gradients = (torch.autograd.grad(output, leaves, direction) for output in (fast, plain))
    for actual, expected in zip(*gradients, strict=True):
        assert_near(actual, expected, 2e-4)


def test_patches_equal_convolution():
    layer, pictures = PatchConv(2, 5, 11, stride=4), torch.randn(3, 2, 30, 30)
    assert_near(layer(pictures), functional.conv2d(pictures, layer.weight, layer.bias, 4), 1e-5)


def test_local_response_norm_equals_torchs():
    maps = 100 * torch.rand(2, 9, 4, 4)
    # torch divides alpha by the size, and the thesis does not.
    plain = functional.local_response_norm(maps, size=5, alpha=5e-4, beta=0.75, k=2)
    assert_near(LocalResponseNorm()(maps), plain, 1e-5)


def test_losses_on_worked_examples():
    scores = torch.tensor([[0.7, 0.6, 0.05]])
    margin = margin_loss(scores, torch.tensor([[1.0, 0, 0]]))
    assert margin.item() == pytest.approx(0.2**2 + 0.5 * 0.5**2)
    assert spread_loss(scores, torch.tensor([0]), margin=0.4).item() == pytest.approx(0.3**2)
