"""Chooses where networks run. A machine with no GPU learns so without importing torch."""

import ctypes
import platform
import sys
from typing import NamedTuple

from ..runtime.errors import Cancelled, WhyalikeError
from ..runtime.pool import run_apart
from ..runtime.progress import OnProgress, ignore_progress
from .failures import NO_TORCH, has_torch, root_cause

DEVICES = ("auto", "cpu", "cuda")
_NO_DEVICE = 100  # What NVIDIA's driver answers where it has no card.


class Device(NamedTuple):
    name: str  # As torch knows it: "cpu", "cuda" or "mps".
    description: str  # The card, or why the CPU is used.


def check_request(request: str) -> None:
    """Refuses what is wrong at a glance. Whether a card works shows only once it is tried."""
    if request not in DEVICES:
        raise WhyalikeError(f"unknown device {request!r}: choose auto, cpu or cuda")
    if request == "cuda" and not (_driver_version() is not None and has_torch()):
        raise WhyalikeError(f"cannot use CUDA: {_absence()}")


def has_gpu() -> bool:
    """Whether there is one to try."""
    return has_torch() and (_is_apple_silicon() or _driver_version() is not None)


def choose_device(request: str) -> Device:
    """The device for one of `DEVICES`. Where there is a GPU, this process loads torch."""
    check_request(request)
    if request == "cpu":
        return Device("cpu", "the CPU, as asked")
    if not has_gpu():
        return _cpu(_absence())
    try:
        return _try_gpu()
    except (AssertionError, ImportError, OSError, RuntimeError) as error:
        obstacle = f"PyTorch cannot run on the GPU ({root_cause(error)})"
    except WhyalikeError as error:
        obstacle = str(error)
    if request == "cuda":
        raise WhyalikeError(f"cannot use CUDA: {obstacle}")
    return _cpu(obstacle)


def best_device(progress: OnProgress = ignore_progress) -> Device:
    """What "auto" chooses. Another process tries the GPU, so that this one never loads torch."""
    if not has_gpu():
        return choose_device("auto")
    try:
        return run_apart(choose_device, ["auto"], progress, background=True)
    except Cancelled:
        raise
    except WhyalikeError:
        return _cpu("PyTorch crashes on the GPU")


def _cpu(reason: str) -> Device:
    return Device("cpu", f"the CPU, because {reason}")


def _absence() -> str:
    has_card = _is_apple_silicon() or _driver_version() is not None
    return f"a GPU {NO_TORCH}" if has_card and not has_torch() else "no NVIDIA GPU was found"


def _is_apple_silicon() -> bool:
    return (platform.system(), platform.machine()) == ("Darwin", "arm64")


def _driver_version() -> int | None:
    """The newest major version of CUDA that NVIDIA's driver runs, or None if it has no card."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    version = ctypes.c_int(0)
    driver.cuDriverGetVersion(ctypes.byref(version))
    return None if driver.cuInit(0) == _NO_DEVICE else version.value // 1000


def _try_gpu() -> Device:
    """Runs a kernel, since `is_available` also says yes to a card that this build cannot drive."""
    import torch

    name = "mps" if _is_apple_silicon() else "cuda"
    try:
        torch.ones(2, device=name).sum().item()
    except AssertionError, RuntimeError:
        if name == "cuda":
            _raise_common_causes()
        raise
    return Device(name, f"the {torch.cuda.get_device_name()}" if name == "cuda" else "Apple's GPU")


def _raise_common_causes() -> None:
    import torch

    if torch.version.cuda is None:
        raise WhyalikeError("this PyTorch is built without CUDA: install one from pytorch.org")
    driver, needed = _driver_version(), int(torch.version.cuda.partition(".")[0])
    if driver and driver < needed:
        raise WhyalikeError(
            f"the NVIDIA driver is for CUDA {driver}, and this PyTorch needs {needed}: update it"
        )
    major, minor = torch.cuda.get_device_capability()
    built_for = (int("".join(filter(str.isdigit, name))) for name in torch.cuda.get_arch_list())
    if 10 * major + minor < min(built_for, default=0):
        raise WhyalikeError(f"the {torch.cuda.get_device_name()} is too old for this PyTorch")
