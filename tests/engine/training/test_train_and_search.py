"""Every network learns, and then serves as a view."""

import json
import shutil

import numpy as np
import pytest
import torch

from support.classes import write_classes
from whyalike.engine import Library
from whyalike.engine.networks.papers import run_folder as run
from whyalike.engine.networks.papers.loader import load_encoder
from whyalike.engine.training.pictures import prepare

CASES = {
    "cnn": ["--epochs", 4, "--input", "edges"],
    "capsnet-dr": ["--epochs", 24],
    "capsnet-em": ["--epochs", 8, "--first-stride", 2],
    "alexnet": ["--epochs", 6, "--input", "crcb"],
}


@pytest.mark.parametrize("network", CASES)
def test_a_network_learns_and_becomes_a_view(network, cli, tmp_path):
    data, out = tmp_path / "data", tmp_path / "run"
    write_classes(data / "train", count=5)
    write_classes(data / "val", count=4, seed=1)
    outcome = cli("train", network, data, "--out", out, "--json", *CASES[network])
    assert outcome.code == 0, outcome.err
    assert json.loads(outcome.out)["test"]["accuracy"] == 1

    settings = run.read_settings(out)
    files = sorted(str(path) for path in data.glob("val/*/*"))
    inputs = np.stack([prepare(file, settings.input, settings.side) for file in files])
    with torch.no_grad():
        features = load_encoder(out)(torch.from_numpy(inputs).permute(0, 3, 1, 2).float())
    assert features.shape == (len(files), settings.features)

    library_path = tmp_path / "library"
    outcome = cli(
        "index", data / "val", "--library", library_path, "--view", f"own={out}", "--only"
    )
    assert outcome.code == 0, outcome.err
    shutil.rmtree(out)  # The library has its own copy.
    with Library.open(library_path) as library:
        assert library.views["own"].bits == (4096 if network == "alexnet" else None)
        hits = library.search(files[0]).lane("own", top=len(files))
    assert {hit.path for hit in hits[:4]} == set(files[:4])
    if settings.binary:
        differing = ((features > 0) != (features[0] > 0)).float().mean(1)
        found = {hit.path: hit.distance for hit in hits}
        assert [found[file] for file in files] == pytest.approx(differing.tolist(), abs=0.005)
    else:
        nearest = (features - features[0]).norm(dim=1).argsort()
        assert [hit.path for hit in hits[:3]] == [files[index] for index in nearest[:3]]
