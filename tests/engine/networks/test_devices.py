import pytest
import torch

from whyalike.engine import WhyalikeError
from whyalike.engine.networks import devices


@pytest.fixture(autouse=True)
def card(monkeypatch):
    """What the driver and torch say of a card that suits them."""
    monkeypatch.setattr(devices.platform, "system", lambda: "Linux")
    monkeypatch.setattr(devices, "_driver_version", lambda: 13)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "NVIDIA X")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 6))
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])


def refuse(*args, **options):
    raise RuntimeError("the device is busy\nand more advice")


@pytest.mark.parametrize(
    ("part", "name", "value", "cause"),
    [
        (devices, "_driver_version", lambda: None, "no NVIDIA GPU was found"),
        (devices, "has_torch", lambda: False, "a GPU needs PyTorch, which comes with the pip"),
        (torch.version, "cuda", None, "built without CUDA"),
        (devices, "_driver_version", lambda: 12, "is for CUDA 12, and this PyTorch needs 13"),
        (torch.cuda, "get_device_capability", lambda: (6, 1), "the NVIDIA X is too old"),
        (torch, "ones", refuse, r"\(the device is busy\)$"),
    ],
)
def test_without_a_usable_gpu_auto_takes_the_cpu_and_both_say_why(
    monkeypatch, part, name, value, cause
):
    monkeypatch.setattr(torch, "ones", refuse)
    monkeypatch.setattr(part, name, value)
    with pytest.raises(WhyalikeError, match=cause) as refusal:
        devices.choose_device("cuda")
    reason = str(refusal.value).removeprefix("cannot use CUDA: ")
    assert devices.choose_device("auto") == ("cpu", f"the CPU, because {reason}")


def test_a_gpu_that_runs_a_kernel_is_chosen_unless_the_cpu_is_asked_for(monkeypatch):
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    chosen = [devices.choose_device(request).name for request in ("auto", "cuda", "cpu")]
    assert chosen == ["cuda", "cuda", "cpu"]


def test_an_unknown_device_is_refused():
    with pytest.raises(WhyalikeError, match="unknown device 'gpu'"):
        devices.choose_device("gpu")
