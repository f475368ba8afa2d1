"""Filling in: the deep pass, and the move to a better encoding."""

import json
import os
import shutil
import signal
from types import SimpleNamespace

import psutil
import pytest

from support.folders import codes_by_path, colour_library, counts, indexed, put, run
from support.stand_ins import BETTER_COLOUR, SMALL_DEEP, built_in_file
from whyalike.engine import Library, Query, WhyalikeError
from whyalike.engine.indexing import planner
from whyalike.engine.indexing import run as settings
from whyalike.engine.media import walk
from whyalike.engine.search import reader


@pytest.fixture
def small_deep(monkeypatch, tmp_path):
    with built_in_file(monkeypatch, tmp_path, SMALL_DEEP) as switches:
        yield switches


@pytest.fixture
def second_folder(tmp_path):
    return put(tmp_path / "drive" / "e.jpg", 9).parent


def test_the_deep_pass_is_switched_on_kept_up_stopped_and_dropped(
    small_deep, cli, sample_library, samples, tmp_path
):
    path = shutil.copytree(sample_library, tmp_path / "library")

    def after(*args):
        assert cli(*args, "--library", path).code == 0
        info = json.loads(cli("info", "--json", "--library", path).out)
        bits = {view["name"]: view["bits"] for view in info["views"]}
        return info["deep"], bits["rgb"], bits.get("text")

    assert after("index") == (None, 4096, None)
    assert after("index", "--deep") == ({"done": 27, "total": 27}, 4096 + 512, 512)
    assert after("index", "--no-deep") == (None, 4096 + 512, 512)
    found = cli("search", "--text", "blue", "--top", "3", "--json", "--library", path)
    assert all("ocean" in hit["path"] for hit in json.loads(found.out)["fused"])
    assert after("index", "--view", "text") == ({"done": 27, "total": 27}, 4096 + 512, 512)
    assert after("forget", "--view", "text") == (None, 4096, None)
    assert list(path.glob("shards/text*")) == []
    assert "index --deep" in cli("search", "--text", "blue", "--library", path).err


def test_words_say_how_much_they_have_seen(small_deep, cli, library, photos):
    library.index(photos, deep=True)
    put(photos / "new.jpg", 7)
    library.index(deep=False)
    search = "search", "--text", "red", "--library", library.path
    assert "Words have seen 4 of 5 files" in cli(*search).err
    answer = json.loads(cli(*search, "--json").out)
    assert (answer["seen"], len(answer["fused"])) == ({"done": 4, "total": 5}, 4)

    library.switch_deep_pass(True)
    put(photos / "newer.jpg", 8)
    assert counts(library.index()) == {"added": 1, "updated": 1, "unchanged": 4}
    assert library.search(Query(text="red")).seen("text") == (6, 6)


def test_a_search_works_before_the_deep_pass_has_seen_anything(small_deep, library, photos):
    library.index(photos, deep=True, quick_only=True)
    assert library.info().deep == (0, 4)
    with pytest.raises(WhyalikeError, match="seen no picture yet"):
        library.search(Query(text="red"))
    ranking = library.search(photos / "a.jpg")
    assert ranking.fused({"text": 3, "colour": 1})[0].path == str(photos / "a.jpg")
    assert ranking.lane("text") == []


def test_the_worker_for_words_ends_when_idle(small_deep, library, photos, monkeypatch):
    library.index(photos, deep=True)
    before = set(psutil.Process().children())
    first = library.search(Query(text="red")).fused()
    (worker,) = set(psutil.Process().children()) - before
    monkeypatch.setattr(reader, "WORDS_IDLE_S", 0)
    library.search(Query(text="red"))
    library._searcher.reader._words_timer.join()
    assert not worker.is_running()
    assert library.search(Query(text="red")).fused() == first


def test_filling_in_opens_no_placeholder_and_no_offline_file(
    small_deep, library, photos, second_folder, monkeypatch
):
    library.index(photos, second_folder)
    library.switch_deep_pass(True)
    away = second_folder.rename(second_folder.with_name("away"))
    asked, reports, read_files = [], [], planner.read_files

    def note(pool, tasks, *options):
        return read_files(pool, (asked.append(task.path) or task for task in tasks), *options)

    def stat(path):
        status = os.stat(path)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        flags = walk._MACOS_IN_CLOUD * path.endswith(b"b.jpg")
        return SimpleNamespace(**fields | {"st_flags": flags})

    with monkeypatch.context() as patch:
        patch.setattr(planner, "os", SimpleNamespace(stat=stat))
        patch.setattr(planner, "read_files", note)
        library.fill_in(reports.append)
    assert (reports[-1].done, reports[-1].total) == (3, 4)  # The offline one is left out.
    assert sorted(map(os.path.basename, asked)) == [b"a.jpg", b"c.jpg", b"d.jpg"]
    assert (library.info().deep, library.info().skipped) == ((3, 5), [])
    away.rename(second_folder)
    library.index()
    assert library.info().deep == (5, 5)


@pytest.mark.parametrize("forgotten", ["folder", "view"])
def test_others_write_while_the_deep_pass_runs(
    small_deep, library, photos, second_folder, monkeypatch, forgotten
):
    monkeypatch.setattr(settings, "COMMIT_EVERY_S", 0)
    library.index(photos, deep=True, quick_only=True)
    outcomes = []

    def meanwhile(now):
        if now.done == 1 and not outcomes:
            what = [photos / "trip"] if forgotten == "folder" else ["--view", "text"]
            for command in (["index", second_folder], ["forget", *what]):
                outcomes.append(run(*command, "--library", library.path).returncode)

    library.fill_in(meanwhile)
    assert outcomes == [0, 0]
    library.index()
    if forgotten == "folder":
        assert library.info().deep == (3, 3)
        assert len(codes_by_path(library, "text")) == 3
    else:
        assert (len(indexed(library)), list(library.snapshot().blocks)) == (5, ["colour@2"])


def test_a_killed_deep_pass_goes_on_where_it_stood(small_deep, library, photos):
    library.index(photos)
    die_after_a_commit = """
import os
from whyalike.engine.indexing import lane_set, run
run.COMMIT_EVERY_S = 0
def die(lanes, writer):
    if any(shard.lane == "text" for shard in writer.catalogue.shard_list().shards):
        os.kill(os.getpid(), 9)
lane_set.LaneSet.retire_old_encodings = die
"""
    killed = run("index", "--deep", "--library", library.path, prelude=die_after_a_commit)
    assert (killed.returncode, library.info().deep) == (-signal.SIGKILL, (1, 4))
    assert counts(library.index()) == {"updated": 3, "unchanged": 1}
    assert len(codes_by_path(library, "text")) == 4


def test_one_file_adds_a_better_encoding_beside_the_old(
    tmp_path, monkeypatch, photos, second_folder
):
    with colour_library(tmp_path / "library") as library:
        library.add_view("crcb")
        library.save_weights({"colour": 3, "crcb": 1})
        library.save_preset("Mine", {"colour": 1})
        library.index(photos, second_folder)
        settings_before = library.weights, library.presets()
    away = second_folder.rename(second_folder.with_name("away"))
    offline = str(second_folder / "e.jpg")

    def assert_all_are_found():
        for path in indexed(library):
            hits = library.search(path).lane("colour")
            assert (hits[0].path, len(hits)) == (path, len(indexed(library)))
        assert library.search((away / "e.jpg").read_bytes()).fused()[0].path == offline

    with (
        built_in_file(monkeypatch, tmp_path, BETTER_COLOUR),
        Library.open(tmp_path / "library") as library,
    ):
        put(photos / "new.jpg", 7)
        library.index(quick_only=True)
        assert_all_are_found()
        assert [one.name for one in library.views["colour"].own] == ["colour@2", "colour@3"]
        assert counts(library.index())["updated"] == 5, "The offline one from its thumbnail."
        assert_all_are_found()
        assert set(library.snapshot().blocks) == {"colour@3", "crcb"}
        assert (library.views["colour"].bits, len(list(library.path.glob("views/*")))) == (2048, 2)
        assert (library.weights, library.presets()) == settings_before
