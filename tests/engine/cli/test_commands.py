import json
import os
import shutil

import psutil
import pytest
from PIL import Image

from support.folders import in_every_process, put, run
from whyalike.engine import Library
from whyalike.engine.cli import COMMANDS
from whyalike.engine.networks.devices import choose_device

VIEWS = ["rgb", "colour", "intensity", "edges"]

# Stops the attempt before it is made, and leaves a mark even if the error is swallowed.
NO_NETWORK_OR_TORCH = """
import sys
def forbid(event, arguments):
    heavy = event == "import" and arguments[0] in ("torch", "huggingface_hub")
    if heavy or event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        open(__file__ + ".mark", "w").write(repr((event, arguments)))
        raise SystemExit(1)
sys.addaudithook(forbid)
"""


def test_search_prints_a_line_of_json_for_each_file(cli, sample_library, samples):
    files = [str(path) for path in sorted(samples.iterdir())[:2]]
    options = ["--top", 3, "--weights", "rgb=3, colour=-1", "--json", "--library", sample_library]
    lines = [json.loads(line) for line in cli("search", *files, *options).out.splitlines()]
    assert [line["query"] for line in lines] == files
    assert lines[0]["weights"] == {"rgb": 0.75, "colour": -0.25, "intensity": 0, "edges": 0}
    assert list(lines[0]["views"]) == VIEWS
    assert [len(hits) for hits in lines[0]["views"].values()] == [3] * 4
    itself = {"path": files[1], "distance": 0, "distances": dict.fromkeys(VIEWS, 0)}
    assert lines[1]["views"]["edges"][0] == itself | {"closeness": dict.fromkeys(VIEWS, 1)}


def test_search_without_a_file_leaves_out_views_that_it_does_not_ask(cli, sample_library):
    line = json.loads(cli("--library", sample_library, "search", "--palette=red", "--json").out)
    assert (line["query"], list(line["views"])) == (None, ["colour"])


def test_search_saves_a_sheet_and_a_table(cli, sample_library, samples, tmp_path):
    outputs = ["--sheet", tmp_path / "sheet.png", "--csv", tmp_path / "hits.csv", "--stack"]
    found = cli("search", next(samples.iterdir()), *outputs, "--library", sample_library)
    assert "Content (RGB)" in found.out
    assert Image.open(tmp_path / "sheet.png").width > 500
    assert len((tmp_path / "hits.csv").read_bytes().splitlines()) == 11


def test_info(cli, sample_library, samples):
    info = json.loads(cli("info", "--json", "--library", sample_library).out)
    assert (info["pictures"], info["videos"], info["skipped"]) == (27, 0, [])
    assert info["folders"] == [{"path": str(samples), "online": True}]
    assert [view["name"] for view in info["views"] if view["bits"] >= 64] == VIEWS
    assert "27 pictures" in cli("info", "--library", sample_library).out


def test_index_reports_skipped_files_and_succeeds(cli, tmp_path):
    (put(tmp_path / "photos" / "a.jpg", 0).parent / "empty.jpg").touch()
    options = ["--view", "colour", "--only", "--json", "--library", tmp_path / "library"]
    code, out, _ = cli("index", tmp_path / "photos", *options)
    report = json.loads(out)
    assert (code, report["added"], report["unchanged"]) == (0, 1, 0)
    assert report["skipped"][0]["path"] == str(tmp_path / "photos" / "empty.jpg")
    assert "at least one view" in cli("forget", "--view", "colour", *options[-2:]).err
    assert cli("forget", tmp_path / "photos", *options[-2:]).code == 0
    assert "library is empty" in cli("search", tmp_path / "photos" / "a.jpg", *options[-2:]).err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--weights shape=1", "Unknown view 'shape'"),
        ("--weights rgb=0,edges=0", "All weights are zero"),
        ("--weights rgb=nan", "finite"),
        ("--weights rgb=0,6", "VIEW=NUMBER"),
        ("--top 0", "above zero"),
        ("--region 0,0,9000,10", "region"),
        ("--palette #ggg", "not a colour"),
        ("--text door", "deep pass"),
        ("--after 01/02/2020", "not a date"),
        ("--in nowhere", "no folder nowhere"),
        ("--not-in nowhere", "no folder nowhere"),
        ("--sheet nowhere/sheet.png", "nowhere"),
    ],
)
def test_a_mistake_gets_one_line(cli, sample_library, samples, options, cause):
    query = next(samples.iterdir())
    code, out, err = cli("search", query, *options.split(), "--library", sample_library)
    assert (code != 0, out, err.count("\n")) == (True, "", 1)
    assert cause in err


@pytest.mark.parametrize("arguments", ["search a.jpg", "info", "index nowhere", "index"])
def test_a_mistake_creates_no_library(cli, tmp_path, arguments):
    code, _, err = cli(*arguments.split(), "--library", tmp_path / "library")
    assert (code, err.count("\n"), os.listdir(tmp_path)) == (1, 1, [])


def test_cuda_without_a_gpu_is_a_clear_error(cli, samples, tmp_path):
    if choose_device("auto").name == "cuda":
        pytest.skip("this machine has a GPU")
    code, _, err = cli("index", samples, "--device", "cuda", "--library", tmp_path / "library")
    assert (code, err.count("\n")) == (1, 1)
    assert "GPU" in err


def test_prepared_models_need_no_network_and_no_torch(sample_library, tmp_path, monkeypatch):
    in_every_process(monkeypatch, tmp_path, NO_NETWORK_OR_TORCH)
    path = shutil.copytree(sample_library, tmp_path / "library")
    photos, query = put(tmp_path / "photos" / "a.jpg", 0).parent, put(tmp_path / "query.jpg", 1)
    assert run("index", photos, "--device", "cpu", "--library", path).returncode == 0
    with Library.open(path) as library:
        assert library.search(query).fused()
        # Native code, such as ONNX Runtime's telemetry, would pass the hook unseen.
        assert not any(worker.net_connections() for worker in psutil.Process().children())
    assert not list(tmp_path.glob("*.mark"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples_in_its_help(cli, name):
    assert f"whyalike {name}" in cli(name, "--help").out.partition("examples:")[2]


def test_version_and_completion(cli, tmp_path, monkeypatch):
    assert cli("--version").out.startswith("whyalike 0.")
    assert "complete" in cli("completion", "bash").out
    typed, answer = "whyalike search --we", tmp_path / "answer"
    shell = {"_ARGCOMPLETE": 1, "COMP_LINE": typed, "COMP_POINT": len(typed)}
    for name, value in {**shell, "_ARGCOMPLETE_STDOUT_FILENAME": answer}.items():
        monkeypatch.setenv(name, str(value))
    run()
    assert answer.read_text().strip() == "--weights"


def test_an_unreadable_query_does_not_stop_the_others(cli, sample_library, samples):
    query = next(samples.iterdir())
    outcome = cli("search", "gone.jpg", query, "--json", "--library", sample_library)
    assert json.loads(outcome.out)["query"] == str(query)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert "gone.jpg" in outcome.err
