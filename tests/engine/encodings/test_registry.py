import dataclasses
import os
import subprocess
import sys

import numpy as np
import pytest

from whyalike.engine import WhyalikeError
from whyalike.engine.encodings import Encoder, install_view, load_view, registry
from whyalike.engine.encodings.encoding import CONSTANTS_FILE, RECORD_FILE


@pytest.mark.parametrize("name", [name for name in registry.BUILT_IN if name != "text"])
def test_a_built_in_view_codes_and_renders_any_picture(name, tmp_path):
    install_view(name, None, tmp_path).make_ready()
    view = load_view(tmp_path)
    noise = np.random.default_rng(0).integers(0, 256, (256, 1024, 3), np.uint8)
    pictures = [noise, noise[:1], noise[:, :1], noise[:1, :1], noise * 0, noise | 255]
    with np.errstate(divide="raise", invalid="raise"):
        batch = np.stack([view.prepare(np.ascontiguousarray(pixels)) for pixels in pictures])
        features = Encoder([view]).features(name, batch)
        codes = view.code(features)
        renderings = [view.render(np.ascontiguousarray(pixels)) for pixels in pictures]

    assert view.is_ready()
    assert np.isfinite(features).all()
    assert (codes.shape, codes.dtype, view.bits % 64) == ((6, view.width), view.dtype, 0)
    assert not np.array_equal(codes[0], codes[4])
    assert {(shown.shape[2], shown.dtype.name) for shown in renderings} == {(3, "uint8")}


def test_each_built_in_view_has_one_recipe_of_its_own(tmp_path_factory):
    def recipes():
        return {
            install_view(name, None, tmp_path_factory.mktemp(name)).recipe
            for name in registry.BUILT_IN
        }

    assert len(recipes() | recipes()) == len(registry.BUILT_IN)


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("texture", None, "unknown view 'texture': name one of rgb, colour"),
        ("fused", "timm:resnet18", "cannot be named 'fused'"),
        *[(name, "timm:resnet18", "cannot name a view") for name in ("", "a b", "a,b", "../a")],
        ("mine", "tim:resnet18", "tim:resnet18 is no source of a view"),
        ("mine", "timm:resnet1800", "timm has no model named 'resnet1800'"),
        ("mine", "timm:resnet18.no_tag", "timm has no model named"),
        ("mine", "torchvision:fcn_resnet50", "torchvision has no classifier named"),
        ("mine", "torchvision:vgg19:absent.pth", "there is no file absent.pth"),
        ("mine", "forest:absent.yml", "there is no file absent.yml"),
    ],
)
def test_a_wrong_name_or_source_is_refused(name, source, message, tmp_path):
    with pytest.raises(WhyalikeError, match=message):
        install_view(name, source, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_view_whose_definition_has_changed_makes_no_codes(tmp_path, monkeypatch):
    view = install_view("colour", None, tmp_path)
    monkeypatch.setitem(
        registry.BUILT_IN, "colour", dataclasses.replace(view.definition, version=0)
    )
    later = load_view(tmp_path)
    assert (view.outdated, later.outdated, later.recipe) == (False, True, view.recipe)
    with pytest.raises(WhyalikeError, match="index the library again"):
        later.palette_codes([(200, 0, 0)])


@pytest.mark.parametrize("file", [RECORD_FILE, CONSTANTS_FILE])
def test_damage_to_a_views_folder_is_named(file, tmp_path):
    install_view("colour", None, tmp_path)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:-1] + b"?")
    with pytest.raises(WhyalikeError, match="damaged"):
        load_view(tmp_path).palette_codes([(200, 0, 0)])


OFFLINE_USE = """
import sys, pathlib, numpy
from whyalike.engine.encodings import DEFAULT_VIEWS, Encoder, install_view
from whyalike.engine.networks.devices import choose_device

sys.modules.update(torch=None, huggingface_hub=None)  # Importing either now fails.
views = []
for name in DEFAULT_VIEWS:
    pathlib.Path(name).mkdir()
    views.append(install_view(name, None, pathlib.Path(name)))
assert not {"cv2", "onnxruntime"} & set(sys.modules)
pixels = numpy.zeros((8, 8, 3), numpy.uint8)
encoder = Encoder(views, choose_device("auto"))
print(*encoder.codes({view.name: view.prepare(pixels)[None] for view in views}))
"""


def test_supplied_models_serve_a_machine_with_no_cache_hub_or_torch(cli, tmp_path):
    outcome = cli("models", tmp_path / "models")
    assert outcome.code == 0
    assert "Apache-2.0" in outcome.out
    settings = {"WHYALIKE_MODELS": "models", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    result = subprocess.run(
        [sys.executable, "-c", OFFLINE_USE],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert (result.stdout, result.stderr) == ("rgb colour intensity edges\n", "")
    assert not (tmp_path / "cache").exists()
