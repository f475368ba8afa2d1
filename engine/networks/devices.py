"""Chooses where networks run. A machine with no GPU learns so without importing torch."""

import ctypes
import platform
import sys

from ..runtime.errors import WhyalikeError
from .failures import NO_TORCH, has_torch, root_cause


def choose_device(request: str) -> str | None:
    """A torch device for "auto", "cpu" or "cuda", or None for ONNX Runtime on the CPU."""
    if request not in ("auto", "cpu", "cuda"):
        raise WhyalikeError(f"unknown device {request!r}: choose auto, cpu or cuda")
    if request == "cpu":
        return None
    obstacle = _cuda_obstacle()
    if obstacle is None:
        return "cuda"
    if request == "cuda":
        raise WhyalikeError(f"cannot use CUDA: {obstacle}")
    return "mps" if _has_mps() else None


def _cuda_obstacle() -> str | None:
    if not _driver_sees_gpu():
        return "no NVIDIA GPU was found"
    if not has_torch():
        return f"that {NO_TORCH}"
    return _torch_obstacle("cuda")


def _has_mps() -> bool:
    apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return apple_silicon and has_torch() and _torch_obstacle("mps") is None


def _driver_sees_gpu() -> bool:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int(0)
    works = driver.cuInit(0) == 0 and driver.cuDeviceGetCount(ctypes.byref(count)) == 0
    return bool(works) and count.value > 0


def _torch_obstacle(device: str) -> str | None:
    """Runs a kernel, since `is_available` also says yes to a card that this build cannot drive."""
    try:
        import torch

        torch.ones(2, device=device).sum().item()
    except (AssertionError, ImportError, OSError, RuntimeError) as error:
        return f"PyTorch cannot run on the GPU ({root_cause(error)})"
    return None
