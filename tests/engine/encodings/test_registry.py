import dataclasses
import os
import subprocess
import sys

import numpy as np
import pytest

from support.pictures import scene
from whyalike.engine import WhyalikeError
from whyalike.engine.encodings.built_in import built_in
from whyalike.engine.encodings.encoding import (
    CONSTANTS_FILE,
    RECORD_FILE,
    Encoding,
    install_encoding,
    load_encoding,
)
from whyalike.engine.encodings.model_files import is_ready, make_ready
from whyalike.engine.runtime.progress import ignore_progress

LANES = {definition.lane for definition in built_in().values()}


@pytest.mark.parametrize("name", sorted(LANES - {"text"}))
def test_a_built_in_view_codes_and_renders_any_picture(name, tmp_path):
    encoding = load_encoding(name, tmp_path, install_encoding(name, None, tmp_path).recipe)
    make_ready([encoding], ignore_progress)
    noise = np.random.default_rng(0).integers(0, 256, (256, 1024, 3), np.uint8)
    pictures = [noise, noise[:1], noise[:, :1], noise[:1, :1], noise * 0, noise | 255]
    pictures = [np.ascontiguousarray(pixels) for pixels in pictures]
    with np.errstate(divide="raise", invalid="raise"):  # Features that are not finite raise too.
        codes = encoding.encode(np.stack([encoding.prepare(pixels) for pixels in pictures]))
        renderings = [encoding.definition.render(pixels) for pixels in pictures]

    record = encoding.record
    assert is_ready(encoding)
    assert (codes.shape, codes.dtype, record.bits % 64) == ((6, record.width), np.uint8, 0)
    assert not np.array_equal(codes[0], codes[4])
    assert {(shown.shape[2], shown.dtype.name) for shown in renderings} == {(3, "uint8")}


def test_each_built_in_view_has_one_recipe_of_its_own(tmp_path_factory):
    def recipes():
        return {
            install_encoding(name, None, tmp_path_factory.mktemp(name)).recipe for name in LANES
        }

    assert len(recipes() | recipes()) == len(LANES)


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("texture", None, "unknown view 'texture': name one of .*colour"),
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
        install_encoding(name, source, tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("change", [{"kind": "colour@9"}, {"definition": "another key"}])
def test_an_encoding_from_a_later_release_makes_no_codes(tmp_path, change):
    record = dataclasses.replace(install_encoding("colour", None, tmp_path).record, **change)
    with pytest.raises(WhyalikeError, match="upgrade whyalike"):
        Encoding(tmp_path, record.as_json()).palette_codes([(200, 0, 0)])


@pytest.mark.parametrize("file", [RECORD_FILE, CONSTANTS_FILE])
def test_damage_to_a_views_folder_changes_no_code(file, tmp_path):
    """Only format 1 has no other copy of view.json, so this is an encoding of that time."""
    sound, pixels = install_encoding("crcb", None, tmp_path), np.asarray(scene((64, 48)))
    codes = sound.encode(sound.prepare(pixels)[None])
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:-1] + b"?")
    damaged = load_encoding("crcb", tmp_path, sound.recipe)
    assert np.array_equal(damaged.encode(damaged.prepare(pixels)[None]), codes)


def test_constants_that_cannot_be_made_again_are_named(tmp_path):
    record = dataclasses.replace(install_encoding("colour", None, tmp_path).record, constants="0")
    with pytest.raises(WhyalikeError, match=f"{CONSTANTS_FILE} is damaged"):
        Encoding(tmp_path, record.as_json()).palette_codes([(200, 0, 0)])


OFFLINE_USE = """
import sys, pathlib, numpy
from whyalike.engine.encodings.encoding import install_encoding
from whyalike.engine.lanes import DEFAULT_LANES
from whyalike.engine.networks.devices import choose_device

sys.modules.update(torch=None, huggingface_hub=None)  # Importing either now fails.
encodings = []
for name in DEFAULT_LANES:
    pathlib.Path(name).mkdir()
    encodings.append(install_encoding(name, None, pathlib.Path(name)))
assert not {"cv2", "onnxruntime"} & set(sys.modules)
assert choose_device("auto").name == "cpu"
pixels = numpy.zeros((8, 8, 3), numpy.uint8)
print(*[one.name for one in encodings if one.encode(one.prepare(pixels)[None]).size])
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
    assert (result.stdout, result.stderr) == ("rgb@2 colour@2 intensity@2 edges@2\n", "")
    assert not (tmp_path / "cache").exists()
