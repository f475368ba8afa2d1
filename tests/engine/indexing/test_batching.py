import numpy as np

from whyalike.engine import Library
from whyalike.engine.networks import devices


def test_the_gpu_pipeline_gives_the_codes_of_the_cpu_one(
    sample_library, samples, tmp_path, monkeypatch
):
    """Torch on the CPU stands in for the GPU: all the code around it is the same."""
    monkeypatch.setattr(devices, "choose_device", lambda request: "cpu")
    some = [str(path) for path in sorted(samples.iterdir())[::4]]
    with Library.open(tmp_path / "batched") as batched, Library.open(sample_library) as plain:
        assert batched.index(samples, only=some).added == len(some)
        for view in plain.views:
            first, second = (
                library.snapshot().codes(view, np.concatenate([*library.rows_of(some).values()]))
                for library in (batched, plain)
            )
            assert np.unpackbits(first ^ second, axis=1).mean(axis=1).max() < 0.15
