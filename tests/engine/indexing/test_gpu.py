"""Indexing on a GPU, and on one that fails."""

import json

import numpy as np
import pytest

from support.clips import clock, write_clip
from support.folders import put
from support.gpu import plug_in_gpu
from support.hub import serve_hub
from whyalike.engine import Library, WhyalikeError

LOST = "if call > 1: raise RuntimeError('CUDA error: the card fell off the bus')"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """More than two batches, with a video whose frames may fall into several."""
    folder = tmp_path_factory.mktemp("mixed")
    for seed in range(9):
        put(folder / f"{seed}.bmp", seed)
    write_clip(folder / "4.mp4", clock(10))
    return folder


def one_network(path):
    library = Library.open(path)
    library.forget_view(*(library.views.keys() - {"colour", "rgb"}))
    return library


def codes(library, folder):
    rows = library.rows_of(folder.iterdir())
    rows = np.concatenate([rows[path] for path in sorted(rows)])
    names = (lane.current.name for lane in library.views.values())
    return np.hstack([library.snapshot().codes(name, rows) for name in names])


@pytest.fixture(scope="module")
def cpu_codes(folder, tmp_path_factory):
    with one_network(tmp_path_factory.mktemp("cpu") / "library") as library:
        library.index(folder, device="cpu")
        return codes(library, folder)


@pytest.fixture
def library(tmp_path, cpu_codes):
    with one_network(tmp_path / "library") as library:
        yield library


def assert_same_pictures(codes, cpu_codes):
    apart = np.bitwise_count(codes[:, None] ^ cpu_codes).mean(axis=2) / 8
    assert apart.diagonal().max() < 0.15
    assert np.array_equal(apart.diagonal(), apart.min(axis=1))


def test_a_gpu_gives_nearly_the_codes_of_the_cpu(library, folder, cpu_codes, monkeypatch, tmp_path):
    plug_in_gpu(monkeypatch, tmp_path, is_ready_at_once=False)
    report = library.index(folder, device="cuda")
    assert (report.added, report.warnings) == (10, [])
    assert_same_pictures(codes(library, folder), cpu_codes)
    assert (codes(library, folder) != cpu_codes).any(axis=1).all()  # int8 made none of them.


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("if torch.is_autocast_enabled('cpu'): features[0] = torch.nan", "redone in full"),
        ("if call > 1: features[0] = torch.inf", "are not finite), so the CPU goes on"),
        (LOST, "(CUDA error: the card fell off the bus), so the CPU goes on"),
        ("if call > 1: os._exit(1)", "(its process crashed), so the CPU goes on"),
    ],
    ids=["half precision", "any precision", "error", "crash"],
)
def test_a_gpu_that_fails_costs_no_picture_and_is_mentioned(
    cli, library, folder, cpu_codes, monkeypatch, tmp_path, trouble, said
):
    plug_in_gpu(monkeypatch, tmp_path, trouble)
    outcome = cli("index", folder, "--json", "--library", library.path)
    report = json.loads(outcome.out)
    assert (report["added"], report["failed"], report["skipped"]) == (10, [], [])
    assert said in report["warnings"][-1]
    assert outcome.err.count(said) == 1
    assert_same_pictures(codes(library, folder), cpu_codes)


def test_cuda_stops_with_the_cause_and_the_next_run_goes_on(
    library, folder, cpu_codes, monkeypatch, tmp_path
):
    plug_in_gpu(monkeypatch, tmp_path, LOST)
    with pytest.raises(WhyalikeError, match="fell off the bus"):
        library.index(folder, device="cuda")
    library.index(device="cpu")
    assert_same_pictures(codes(library, folder), cpu_codes)


def test_the_cpu_does_not_wait_for_a_gpu_to_start(
    library, folder, cpu_codes, monkeypatch, tmp_path
):
    plug_in_gpu(monkeypatch, tmp_path, "import time; time.sleep(600)", is_ready_at_once=False)
    assert library.index(folder).warnings == []
    assert np.array_equal(codes(library, folder), cpu_codes)


@pytest.mark.parametrize("has_weights", [False, True])
def test_prepared_models_serve_a_machine_with_a_gpu_and_nothing_is_downloaded(
    cli, library, folder, cpu_codes, monkeypatch, tmp_path, has_weights
):
    assert cli("models", tmp_path / "models", *["--gpu"] * has_weights).code == 0
    monkeypatch.setenv("WHYALIKE_MODELS", str(tmp_path / "models"))
    plug_in_gpu(monkeypatch, tmp_path)
    with serve_hub(monkeypatch, tmp_path) as hub:
        report = library.index(folder)
    assert hub.other_requests == []
    assert ["models --gpu" in warning for warning in report.warnings] == [True] * (not has_weights)
    assert np.array_equal(codes(library, folder), cpu_codes) != has_weights


def test_info_names_the_gpu(cli, library, monkeypatch, tmp_path):
    plug_in_gpu(monkeypatch, tmp_path)
    said = json.loads(cli("info", "--json", "--library", library.path).out)
    assert said["device"]["description"] == "the stand-in"
