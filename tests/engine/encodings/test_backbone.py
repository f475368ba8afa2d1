import pathlib
import urllib.error

import numpy as np
import pytest
import timm
import torch
import torchvision
from safetensors.torch import save_file

from whyalike.engine import WhyalikeError
from whyalike.engine.encodings.encoding import install_encoding, runner
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.networks import custom
from whyalike.engine.runtime.progress import ignore_progress


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "view").mkdir()
    return tmp_path / "view"


def test_a_torchvision_view_uses_and_keeps_the_given_weights(tmp_path, folder, samples):
    torch.manual_seed(0)
    model = torchvision.models.squeezenet1_1(num_classes=7).eval().requires_grad_(False)
    torch.save(model.state_dict(), tmp_path / "mine.pth")
    encoding = install_encoding(
        "mine", f"torchvision:squeezenet1_1:{tmp_path / 'mine.pth'}", folder
    )
    (tmp_path / "mine.pth").unlink()

    paths = sorted(samples.glob("*.jpg"))[::20]
    batch = np.stack([encoding.prepare(decode_picture(path).pixels) for path in paths])
    mean, std = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    pixels = torch.tensor((batch / 255 - mean) / std).float().permute(0, 3, 1, 2)
    expected = model.features(pixels).mean((2, 3))
    for device in (None, "cpu"):
        features = runner(encoding.definition.network, device)(batch)
        assert np.allclose(features, expected, atol=1e-3)
    codes = encoding.encode(batch)
    assert codes.shape == (2, encoding.record.width)
    assert not np.array_equal(*codes)


@pytest.mark.parametrize(
    ("family", "name", "width", "is_fc6"),
    [
        ("torchvision", "vgg19", 4096, True),
        ("torchvision", "alexnet", 4096, True),
        ("torchvision", "resnet18", 512, False),
        ("timm", "vgg11", 4096, True),
        ("timm", "resnet18.a1_in1k", 512, False),
    ],
)
def test_a_backbone_ends_before_its_classifier(family, name, width, is_fc6):
    with torch.device("meta"):
        backbone = custom.create_backbone(family, name)
        features = backbone.model.eval()(torch.zeros(1, 3, backbone.side, backbone.side))
    assert (features.shape, backbone.is_fc6) == ((1, width), is_fc6)
    wide = [weight for weight in backbone.model.parameters() if weight.shape[0] == 4096]
    assert len(wide) == (2 if is_fc6 else 0)  # The weight and bias of one layer.


def test_a_timm_model_gets_its_published_weights():
    name = "mobilenetv4_conv_small.e2400_r224_in1k"
    backbone = custom.create_backbone("timm", name)
    custom.fill(backbone, custom.published_weights("timm", name, ignore_progress), name)
    assert backbone.model.bn1.running_mean.abs().sum() > 0
    assert backbone.licence == "apache-2.0"


def test_a_failed_torchvision_download_points_to_a_weights_file(folder, monkeypatch):
    def fail(*args, **options):
        raise urllib.error.URLError("no route")

    monkeypatch.setattr(torchvision.models.WeightsEnum, "get_state_dict", fail)
    with pytest.raises(WhyalikeError, match=r"no route.*torchvision:squeezenet1_1:FILE"):
        install_encoding("mine", "torchvision:squeezenet1_1", folder)


def test_a_weights_file_never_runs_code(tmp_path, folder):
    class Trap:
        def __reduce__(self):
            return pathlib.Path.touch, (tmp_path / "ran",)

    torch.save({"weight": Trap()}, tmp_path / "trap.pth")
    with pytest.raises(WhyalikeError, match="not a file of plain weights"):
        install_encoding("mine", f"timm:test_resnet:{tmp_path / 'trap.pth'}", folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [("test_vit", {}, "it has no conv1"), ("test_resnet", {"in_chans": 1}, "differ in size")],
)
def test_weights_of_another_model_are_refused(tmp_path, folder, other, options, message):
    save_file(timm.create_model(other, **options).state_dict(), tmp_path / "other.safetensors")
    with pytest.raises(WhyalikeError, match=f"holds another model.*{message}"):
        install_encoding("mine", f"timm:test_resnet:{tmp_path / 'other.safetensors'}", folder)
