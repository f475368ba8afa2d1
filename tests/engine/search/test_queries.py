import datetime
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.folders import colour_library, put
from whyalike.engine import Example, Filter, Library, Query, WhyalikeError

SHAPE, PATTERN, PALETTE = range(3)


@pytest.fixture(scope="module")
def library(sample_library):
    with Library.open(sample_library) as library:
        yield library


@pytest.fixture(scope="module")
def pair(samples):
    """Two samples that share nothing."""
    paths = sorted(samples.iterdir())
    return paths[0], paths[-1]


def traits(path):
    return Path(path).stem.split("-")


def sharing(hits, path, trait):
    return np.mean([traits(hit.path)[trait] == traits(path)[trait] for hit in hits])


def test_a_picture_finds_itself_from_the_file_as_from_the_library(library, pair, tmp_path):
    stored = library.search(pair[0])
    for query in (shutil.copy(pair[0], tmp_path), pair[0].read_bytes()):
        ranking = library.search(query)
        assert ranking.fused() == stored.fused()
    for view in library.views:
        assert (stored.lane(view)[0].path, stored.lane(view)[0].distance) == (str(pair[0]), 0)


def test_lanes_equal_a_plain_scan_of_the_stored_codes(library, pair):
    snapshot, ranking = library.snapshot(), library.search(pair[0])
    for view in library.views:
        name = library.views[view].current.name
        query = snapshot.codes(name, library.rows_of([pair[0]])[str(pair[0])])
        plain = np.unpackbits(snapshot.codes(name, snapshot.rows) ^ query, axis=1).mean(axis=1)
        assert [hit.distance for hit in ranking.lane(view, 5)] == pytest.approx(sorted(plain)[:5])


def test_a_fused_distance_is_the_weighted_sum_of_its_parts(library, pair):
    ranking = library.search(pair[0])
    hits = ranking.fused({"rgb": 3, "colour": -2}, top=100)
    parts = [0.6 * hit.distances["rgb"] + 0.4 * (1 - hit.distances["colour"]) for hit in hits]
    assert [hit.distance for hit in hits] == pytest.approx(sorted(parts), abs=1e-12)
    assert len(hits) == 27
    assert ranking.fused({"rgb": 3, "colour": -2}, top=4) == hits[:4]
    assert sharing(hits[:4], pair[0], PALETTE) == 0


def test_one_picture_for_each_view(library, pair):
    ranking = library.search(Query(for_view={"edges": pair[0], "colour": pair[1]}))
    assert ranking.views == ["colour", "edges"]
    best = ranking.fused({"colour": 1, "edges": 1}, top=3)
    assert sharing(best, pair[1], PALETTE) > 0.6
    assert sharing(best, pair[0], PATTERN) > 0.6


def test_several_likes_average_and_an_unlike_pushes_back(library, pair):
    first, second, both = (
        {hit.path: hit.distance for hit in library.search(query).lane("rgb", 27)}
        for query in (*pair, Query(like=pair))
    )
    assert both == pytest.approx({p: (first[p] + second[p]) / 2 for p in first}, abs=1e-4)
    runner_up = library.search(pair[0]).fused()[1].path
    hits = library.search(Query(like=pair[0], unlike=runner_up)).fused(top=5)
    assert hits[0].path == str(pair[0])
    assert runner_up not in [hit.path for hit in hits]


def test_a_region_is_searched_alone(library, pair, tmp_path):
    left, right = (np.asarray(Image.open(path)) for path in pair)
    Image.fromarray(np.hstack([left, right])).save(tmp_path / "both.png")
    height, width, _ = left.shape
    region = Example(tmp_path / "both.png", (width, 0, width, height))
    assert library.search(region).fused()[0].path == str(pair[1])


def test_a_palette_speaks_to_the_colour_view_alone(library, pair):
    ranking = library.search(Query(palette=library.preview(pair[1]).palette))
    assert ranking.weights() == {"colour": 1}
    assert sharing(ranking.fused(top=5), pair[1], PALETTE) == 1


def test_a_lane_says_when_nothing_is_really_close(library, pair, tmp_path):
    Image.new("RGB", (64, 64), "#00ff00").save(tmp_path / "green.png")
    assert library.search(pair[0]).is_close("colour")
    assert not library.search(tmp_path / "green.png").is_close("colour")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (Query(), "Give a picture"),
        (Query(palette="#12345"), "'#12345' is not a colour"),
        (Query(palette=["red"] * 6), "at most 5"),
        (Query(text="a door"), "needs the deep pass"),
        (Query(for_view={"shape": "a.jpg"}), "Unknown view 'shape'"),
        ("missing.jpg", "missing.jpg: No such file"),
        (__file__, "Cannot read"),
    ],
)
def test_a_bad_query_names_its_cause(library, query, message):
    with pytest.raises(WhyalikeError, match=message):
        library.search(query)


def test_filters_and_ties(tmp_path):
    folder = tmp_path / "photos"
    for name, year in {"x/a.jpg": 2001, "x/y/b.jpg": 2002, "x2/c.jpg": 2003}.items():
        os.utime(put(folder / name, 0), (0, datetime.datetime(year, 1, 1, 0, 30).timestamp()))
    with colour_library(tmp_path / "library") as library:
        library.index(folder, workers=1)
        ranking = library.search(folder / "x/y/b.jpg")

        def found(**settings):
            hits = ranking.within(Filter(**settings)).fused()
            assert len(library.collection(Filter(**settings))) == len(hits)
            return "".join(Path(hit.path).stem for hit in hits)

        assert found() == "bac"
        assert found(folder=folder / "x") == "ba"
        assert found(not_folder=folder / "x") == "bc"
        assert found(not_files=[folder / "x/y/b.jpg"]) == "ac"
        assert found(after=datetime.date(2002, 1, 1)) == "bc"
        assert found(before=datetime.date(2002, 1, 1)) == "a"
        assert found(kind="videos") == ""
