"""Torch on the CPU stands in for a GPU, so that all the code around the card is the real code."""

from support.folders import in_every_process
from whyalike.engine.indexing import gpu, reading, run
from whyalike.engine.networks import devices

_CARD = """
from whyalike.engine.indexing import gpu
from whyalike.engine.networks import devices


def try_gpu():
    import itertools, os, torch
    from whyalike.engine.networks.torch_runner import FromBytes

    forward, calls = FromBytes.forward, itertools.count()

    def troubled(self, pixels):
        features, call = forward(self, pixels), next(calls)
        {trouble}
        return features

    FromBytes.forward = troubled
    return devices.Device("cpu:0", "the stand-in")


devices._driver_version, devices._try_gpu, gpu.BATCH = lambda: 13, try_gpu, 4
"""


def plug_in_gpu(monkeypatch, folder, trouble="pass", is_ready_at_once=True):
    """`trouble` is a line that runs after each batch. `call` 0 is the one that warms the card."""
    in_every_process(monkeypatch, folder, _CARD.format(trouble=trouble))
    monkeypatch.setattr(devices, "_driver_version", lambda: 13)
    monkeypatch.setattr(reading, "BATCH", 4)

    def ready_gpu(*args):
        card = gpu.Gpu(*args)
        card.started.exception()  # Otherwise the CPU would finish a small folder first.
        return card

    if is_ready_at_once:
        monkeypatch.setattr(run, "Gpu", ready_gpu)
