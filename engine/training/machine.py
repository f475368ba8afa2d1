"""Two settings of the process that each slow a CPU's training step badly when left alone."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


@contextmanager
def tuned_for_training() -> Iterator[None]:
    # Routing makes weights so close to zero that the processor would take its slow path.
    torch.set_flush_denormal(True)
    # glibc hands each large tensor back to the system, and the next step pays to fault it in.
    _set_allocator(most_mappings=0, spare_bytes=2**31 - 1)
    try:
        yield
    finally:
        _set_allocator(most_mappings=65536, spare_bytes=64 << 20)
        torch.set_flush_denormal(False)


def _set_allocator(most_mappings: int, spare_bytes: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, most_mappings)
        mallopt(_M_TRIM_THRESHOLD, spare_bytes)
