"""Bars, words and "nothing really close" agree, whatever the library holds."""

import json

import pytest

from support.documents import invoice
from whyalike.engine import Filter, Library, Query, verdict


@pytest.fixture(scope="module")
def library(sample_library):
    with Library.open(sample_library) as library:
        yield library


@pytest.fixture
def stranger(tmp_path):
    invoice(120).convert("RGB").save(tmp_path / "stranger.jpg")
    return tmp_path / "stranger.jpg"


def test_a_lane_is_close_just_when_its_best_bar_says_alike(library, samples, stranger):
    sample = samples / "star-dots-ocean.jpg"
    queries = [stranger, sample, Query(palette=["#0f5e9c"]), Query(like=[sample, stranger])]
    verdicts = set()
    for query in queries:
        ranking = library.search(query, Filter(not_files=[sample]))
        for view in ranking.views:
            best = verdict(ranking.lane(view, 1)[0].closeness[view])
            assert ranking.is_close(view) == (best in ("alike", "very alike"))
            verdicts.add(ranking.is_close(view))
    assert verdicts == {True, False}


def test_the_best_of_a_poor_lot_gets_no_full_bar(library, stranger):
    for query, view in ((stranger, "rgb"), (Query(palette=["magenta"]), "colour")):
        ranking = library.search(query)
        assert not ranking.is_close()
        assert ranking.fused(top=1)[0].closeness[view] < 0.5


def test_the_command_says_so_of_the_fused_lane_too(cli, sample_library, samples, stranger):
    options = "--library", sample_library
    assert "edges 8%; nothing is really close" in cli("search", stranger, *options).out
    lines = cli("search", stranger, samples / "star-dots-ocean.jpg", "--json", *options).out
    assert [json.loads(line)["close"]["fused"] for line in lines.splitlines()] == [False, True]
