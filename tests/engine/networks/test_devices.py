import pytest
import torch

from whyalike.engine import WhyalikeError
from whyalike.engine.networks import devices


@pytest.fixture(autouse=True)
def no_apple_gpu(monkeypatch):
    monkeypatch.setattr(devices.platform, "system", lambda: "Linux")


def refuse(*args, **options):
    raise RuntimeError("no kernel image is available\nand more advice")


@pytest.mark.parametrize(
    ("driver", "installed", "cause"),
    [
        (False, True, "no NVIDIA GPU was found$"),
        (
            True,
            False,
            "needs PyTorch, which comes with the pip install and not with the desktop app$",
        ),
        (True, True, r"\(no kernel image is available\)$"),
    ],
)
def test_without_a_usable_gpu_auto_takes_the_cpu_and_cuda_says_why(
    monkeypatch, driver, installed, cause
):
    monkeypatch.setattr(devices, "_driver_sees_gpu", lambda: driver)
    monkeypatch.setattr(devices, "has_torch", lambda: installed)
    monkeypatch.setattr(torch, "ones", refuse)
    assert devices.choose_device("auto") is None
    with pytest.raises(WhyalikeError, match=cause):
        devices.choose_device("cuda")


def test_a_gpu_that_runs_a_kernel_is_chosen_unless_the_cpu_is_asked_for(monkeypatch):
    monkeypatch.setattr(devices, "_driver_sees_gpu", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    chosen = [devices.choose_device(request) for request in ("auto", "cuda", "cpu")]
    assert chosen == ["cuda", "cuda", None]


def test_an_unknown_device_is_refused():
    with pytest.raises(WhyalikeError, match="unknown device 'gpu'"):
        devices.choose_device("gpu")
