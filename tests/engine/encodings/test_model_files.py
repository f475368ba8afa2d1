import os

import pytest

from support.folders import colour_library, put
from support.hub import FILE, serve_hub
from support.stand_ins import SMALL_DEEP, built_in_file, with_download
from whyalike.engine import Cancelled, Paused
from whyalike.engine.encodings.built_in import newest
from whyalike.engine.encodings.model_files import prune_models
from whyalike.engine.networks.onnx_runner import EXPORT_VERSION
from whyalike.engine.networks.prepared import model_cache


def cached():
    """Without the locks, which are empty."""
    return [path.name for path in model_cache().iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize(
    ("task", "stop"),
    [("Downloading", Cancelled), ("Converting", KeyboardInterrupt), ("Converting", Paused)],
)
def test_a_download_that_is_given_up_leaves_no_litter(tmp_path, monkeypatch, task, stop):
    def progress(now):
        if now.task.startswith(task) and (now.done or task == "Converting"):
            assert cached()
            raise stop

    with (
        serve_hub(monkeypatch, tmp_path),
        built_in_file(monkeypatch, tmp_path, with_download(SMALL_DEEP, FILE)) as switches,
        colour_library(tmp_path / "library") as library,
    ):
        (switches / "convert for ever").touch()
        with pytest.raises(stop):
            library.index(put(tmp_path / "photos/a.jpg", 0).parent, deep=True, progress=progress)
        assert library.info().pictures == 1
        if stop is Paused:
            assert cached()
            library.switch_deep_pass(False)
        assert cached() == []


def test_only_old_files_that_no_encoding_uses_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    checksum, text = "0" * 16, newest("text")
    used = [f"{file.stem}.{checksum}{file.suffix}" for file in text.model_files]
    used += [f"{file.stem}.safetensors.part" for file in text.downloads]
    used += [f"timm-resnet18.a1_in1k-{checksum}-float-{EXPORT_VERSION}.{checksum}.onnx"]
    unused = [f"retired-{checksum}-int8-{EXPORT_VERSION}.{checksum}.onnx", "retired.lock"]
    unused += [f"timm-resnet18-{checksum}-float-0.{checksum}.onnx", "tmpabc.draft"]
    model_cache().mkdir(parents=True)
    for name in [*used, *unused]:
        (model_cache() / name).touch()
        os.utime(model_cache() / name, (0, 0))
    in_the_making = ["tmpxyz.draft", "download-of-an-added-view.safetensors.part"]
    for name in in_the_making:
        (model_cache() / name).touch()
    prune_models()
    assert sorted(os.listdir(model_cache())) == sorted([*used, *in_the_making])
