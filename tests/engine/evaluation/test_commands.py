import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.clips import panning, write_clip
from whyalike.engine import Library
from whyalike.engine.cli import measuring
from whyalike.engine.encodings.encoding import Encoding
from whyalike.engine.evaluation.metrics import average_precision
from whyalike.engine.evaluation.transfer import suggest_weights
from whyalike.engine.evaluation.tuning import tune
from whyalike.engine.lanes import DEFAULT_LANES
from whyalike.engine.runtime.disk import default_library
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.records import StoredEncoding
from whyalike.engine.store.writer import open_writer


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def library(sample_library, tmp_path):
    return shutil.copytree(sample_library, tmp_path / "Copy.whyalike")


@pytest.fixture
def labelled(samples, library, tmp_path):
    """The arguments that name the samples, their library and a table of their traits."""
    table = tmp_path / "traits.csv"
    rows = [f"{path.name},{path.stem.replace('-', ',')}" for path in samples.iterdir()]
    table.write_text("\n".join(["path,shape,pattern,palette", *rows]))
    return samples, "--library", library, "--labels", table, "--column"


def result(outcome):
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def map_by_searching(library, paths, label, weights):
    right = []
    for path in paths:
        hits = library.search(path).fused(weights, top=100)
        others = [Path(hit.path) for hit in hits if hit.path != str(path)]
        right.append([label(other) == label(path) for other in others])
    return average_precision(np.array(right)).mean()


def add_float_view(path):
    """Random codes will do, since a search by an indexed picture runs no network."""
    shutil.unpack_archive(
        Path(__file__).parents[1] / "store" / "format-1.zip", path.parent / "kept"
    )
    with Library.open(path) as library, Library.open(path.parent / "kept" / "library") as kept:
        rows, trained = library.snapshot().rows, kept.views["own"].current
    codes = np.random.default_rng(0).normal(size=(len(rows), trained.record.width))
    with open_writer(Catalogue(path)) as writer, writer.transaction():
        folder = shutil.copytree(trained.folder, path / "views" / "floats")
        record = dataclasses.replace(trained.record, name="floats").as_json()
        recipe = Encoding(folder, record).recipe
        writer.add_encoding(StoredEncoding("floats", "floats", folder.name, recipe, record))
        writer.add_shard("floats", rows, codes.astype(np.float32))
        writer.sql.execute("DELETE FROM missing")


def test_evaluate_ranks_as_search_does(cli, labelled, samples, library):
    add_float_view(library)
    weights = "rgb=0.53,colour=-0.17,intensity=0.191,edges=0.109,floats=0.4"
    found = result(cli("evaluate", *labelled, "pattern", "--weights", weights, "--json"))
    assert list(found["lanes"]) == ["fused", *DEFAULT_LANES, "floats"]
    with Library.open(library) as opened:
        expected = map_by_searching(
            opened, samples.iterdir(), lambda path: path.stem.split("-")[1], found["weights"]
        )
    assert found["lanes"]["fused"]["map"] == pytest.approx(expected)
    assert 0.3 < expected < 1


def test_the_colour_lane_follows_palettes_and_the_plot_is_drawn(cli, labelled, tmp_path):
    outcome = cli("evaluate", *labelled, "palette", "--split", "--plot", tmp_path / "curves.svg")
    rows = {line.split()[0]: line.split()[1:] for line in outcome.out.splitlines() if line}
    assert rows["12"][:4] == ["queries", "against", "15", "files"]
    assert float(rows["colour"][2]) > 95 > float(rows["edges"][2])
    assert "colour (mAP" in (tmp_path / "curves.svg").read_text()


def test_tuned_weights_can_be_saved(cli, labelled, library):
    found = result(cli("tune", *labelled, "palette", "--lanes", "colour,edges", "--save", "--json"))
    assert found["weights"]["colour"] > 0.5
    assert found["after"]["map"] > found["views"]["edges"]["map"]
    with Library.open(library) as opened:
        assert opened.weights == pytest.approx({"rgb": 0, "intensity": 0, **found["weights"]})


def test_taught_classes_are_transferred(cli, labelled, samples, library):
    taught = result(cli("tune", *labelled, "shape", "--teach", "--json"))["classes"]
    assert len(taught) == 3
    found = result(cli("tune", samples, "--library", library, "--transfer", "--json"))
    shape = found["class_name"].removesuffix(f" ({samples.name})")
    assert found["weights"] == taught[shape]
    with Library.open(library) as opened:
        assert suggest_weights(opened, samples).weights == taught[shape]
    compared = result(cli("tune", *labelled, "shape", "--transfer", "--json"))
    assert compared["sampled"] == compared["tuning"]["fitted_on"] == 15
    assert compared["after"]["p_at_1"] > 1 / 3


def test_a_folder_is_indexed_once_and_not_into_the_users_library(cli, samples, tmp_path):
    folder = tmp_path / "shapes"
    for path in sorted(samples.iterdir())[:18:3]:
        (folder / path.stem.split("-")[0]).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.stem.split("-")[0])
    shutil.copy(path, folder / "unlabelled.jpg")
    (next(folder.glob("*/")) / "broken.jpg").write_text("not a picture")

    first = cli("evaluate", folder, "--json")
    assert (result(first)["queries"], result(first)["left_out"]) == (6, 2)
    assert "left out" in first.err
    [cached] = (tmp_path / "cache").glob("*/*.whyalike")
    with Library.open(cached) as library:
        generation = library.generation()
        assert library.info().pictures == 6
        assert cli("evaluate", folder, "--json").out == first.out
        assert result(cli("tune", folder, "--json"))["queries"] == 2
        assert library.generation() == generation
    assert not default_library().exists()

    weights = result(cli("tune", folder, "--save", "--json"))["weights"]
    with Library.open() as own:
        assert (own.weights, own.info().folders) == (pytest.approx(weights), [])


def test_clips_are_ranked_as_search_ranks_them(cli, samples, tmp_path):
    folder, path = tmp_path / "clips", tmp_path / "Clips.whyalike"
    folder.mkdir()
    pictures = sorted(samples.iterdir())
    for number in range(6):
        frames = panning(pictures[number * 4 : number * 4 + 2], seconds=1)
        write_clip(folder / f"v_{'AB'[number % 2]}_g0{number}_c01.avi", frames)
    found = result(cli("evaluate", folder, "--library", path, "--labels", "ucf", "--json"))
    with Library.open(path) as library:
        expected = map_by_searching(library, folder.iterdir(), lambda clip: clip.name[2], None)
        assert tune(library, folder, "ucf").queries == 2
    assert found["lanes"]["fused"]["map"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "missing"], "no folder missing"),
        (["evaluate", "pairs/a"], "no sub-folders"),
        (["evaluate", "pairs", "--plot", "curves.txt"], "must end in .png"),
        (["evaluate", "pairs", "--weights", "size=1"], "Unknown view 'size'"),
        (["evaluate", "pairs", "--weights", "rgb=0"], "All weights are zero"),
        (["evaluate", "pairs", "--lanes", "size"], "Unknown view 'size'"),
        (["tune", "pairs"], "Too few labelled pictures"),
        (["tune", "pairs", "--teach"], "needs at least 8"),
        (["tune", "pairs", "--transfer", "--table", "none.json"], "none.json"),
        (["tune", "pairs", "--table", "table.json"], "needs --transfer or --teach"),
    ],
)
def test_mistakes_get_one_line_before_any_indexing(cli, tmp_path, monkeypatch, arguments, message):
    for name in ("a/1.jpg", "a/2.jpg", "b/1.jpg", "b/2.jpg"):
        (tmp_path / "pairs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "pairs" / name).touch()
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert message in outcome.err
    for cached in tmp_path.glob("cache/*/*.whyalike"):
        with Library.open(cached) as library:
            assert library.info().folders == []
