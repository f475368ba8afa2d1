import gzip

import numpy as np
import pytest

from whyalike.engine import WhyalikeError
from whyalike.engine.encodings.encoding import install_encoding, load_encoding

# One tree of one split: a patch with a strong gradient at its middle gets four edge pixels there.
FOREST = """%YAML:1.0
options:
    numberOfTrees: 1
    numberOfTreesToEvaluate: 1
    selfsimilarityGridSize: 5
    stride: 2
    shrinkNumber: 2
    patchSize: 32
    patchInnerSize: 16
    numberOfGradientOrientations: 4
    gradientSmoothingRadius: 0
    regFeatureSmoothingRadius: 2
    ssFeatureSmoothingRadius: 8
    gradientNormalizationRadius: 4
childs:
    - [2, 0, 0]
featureIds:
    - [904, 0, 0]
thresholds:
    - [0.05, 0.0, 0.0]
edgeBoundaries:
    - [0, 0, 0, 4]
edgeBins:
    - [119, 120, 135, 136]
"""


def install(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "view").mkdir()
    return install_encoding("outlines", f"forest:{tmp_path / name}", tmp_path / "view")


def test_a_forest_view_sees_the_edges_that_its_model_finds(tmp_path):
    installed = install(tmp_path, "model.yml.gz", gzip.compress(FOREST.encode()))
    (tmp_path / "model.yml.gz").unlink()
    encoding = load_encoding("outlines", tmp_path / "view", installed.recipe)
    flat = np.full((100, 200, 3), 30, np.uint8)
    step = flat.copy()
    step[:, 100:] = 220

    shown = encoding.definition.render(step)
    assert shown.shape == step.shape
    assert shown[50, 95:105].max() > 0
    assert shown[50, :80].max() == 0
    batch = np.stack([encoding.prepare(pixels) for pixels in (flat, flat[:1, :1], step)])
    codes = encoding.encode(batch)
    assert np.array_equal(codes[0], codes[1])
    assert not np.array_equal(codes[0], codes[2])


@pytest.mark.parametrize(
    "content",
    ["not a model", "%YAML:1.0\nother: 1\n", FOREST.replace("[2, 0, 0]", "[2000000000, 0, 0]")],
    ids=["no yaml", "no forest", "wild branch"],
)
def test_a_bad_model_file_is_refused_without_a_crash(tmp_path, content):
    with pytest.raises(WhyalikeError, match=r"model\.yml is not a structured-forest model"):
        install(tmp_path, "model.yml", content.encode())
