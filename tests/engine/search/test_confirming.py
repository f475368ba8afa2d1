"""Geometry puts the same place first, and says so."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageDraw, ImageFont

from support.places import shot, write_places
from whyalike.engine import Example, Filter, Library, Query
from whyalike.engine.media.thumbnail import thumbnail_pixels
from whyalike.engine.search.geometry import features_of, match

SAME = {"query.jpg", "same-closer.jpg", "same-at-dusk.jpg"}


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_places(tmp_path_factory.mktemp("places") / "photos")


@pytest.fixture(scope="module")
def library(photos):
    with Library.open(photos.with_name("library")) as library:
        library.index(photos)
        yield library


def confirmed(hits):
    return {Path(hit.path).name for hit in hits if hit.confirmed}


def matched(*pictures):
    return match(*(features_of(thumbnail_pixels(np.asarray(one))) for one in pictures))


def test_a_match_tells_how_the_second_picture_lies():
    found = matched(shot(1), shot(1, zoom=1.4, degrees=-90))
    assert found.is_sure and found.zoom == pytest.approx(1.4j, abs=0.02)
    assert matched(shot(1), shot(1).point(lambda _: 9)) is None


def test_a_shared_watermark_confirms_nothing_and_hides_nothing():
    def stamped(picture):
        pen, font = ImageDraw.Draw(picture), ImageFont.load_default(36)
        pen.text((90, 300), "© 2024 Example Studio", "white", font, stroke_width=4, stroke_fill=0)
        return picture

    for seed in range(2, 8):
        found = matched(stamped(shot(1)), stamped(shot(seed)))
        assert not (found and found.is_sure)
    assert matched(stamped(shot(1)), stamped(shot(1, 1.2, 10))).is_sure
    assert matched(shot(1), stamped(shot(1))).is_sure


def test_confirmed_hits_lead_and_keep_their_distances(library, photos):
    ranking = library.search(photos / "query.jpg")
    plain, hits = ranking.fused(top=99), ranking.fused(top=99, confirm=True)
    assert confirmed(plain) == set() and confirmed(hits[:3]) == confirmed(hits) == SAME
    assert hits[0].path == str(photos / "query.jpg")
    assert hits[3:] == [hit for hit in plain if Path(hit.path).name not in SAME]
    assert {hit.path: hit.distance for hit in hits} == {hit.path: hit.distance for hit in plain}
    assert ranking.fused(top=2, confirm=True) == hits[:2]
    assert confirmed(ranking.confirmed().lane("rgb")) == set()


@pytest.mark.parametrize("weights", [{"rgb": 1, "colour": 2}, {"rgb": 9, "colour": -1}])
def test_only_a_mix_that_content_leads_is_confirmed(library, photos, weights):
    ranking = library.search(photos / "query.jpg")
    assert ranking.confirmed().fused(weights) == ranking.fused(weights)
    assert ranking.fused(weights, confirm=True) == ranking.fused(weights)


def test_regions_outside_files_and_filters(library, photos):
    query = photos / "query.jpg"
    for example in (Example(query, (100, 60, 300, 240)), query.read_bytes()):
        assert confirmed(library.search(example).fused(confirm=True)) == SAME
    narrowed = library.search(query).confirmed().within(Filter(not_files=[query]))
    assert confirmed(narrowed.fused()) == SAME - {"query.jpg"}
    assert confirmed(library.search(Query(palette=["red"])).fused(confirm=True)) == set()


def test_offline_pictures_are_confirmed_and_lost_thumbnails_do_no_harm(photos, tmp_path):
    drive = shutil.copytree(photos, tmp_path / "drive")
    with Library.open(tmp_path / "library") as library:
        library.index(drive)
        shutil.rmtree(drive)
        assert confirmed(library.search(drive / "query.jpg").fused(confirm=True)) == SAME
        (library.path / "thumbnails.sqlite").unlink()
        ranking = library.search(photos / "query.jpg")
        assert ranking.fused(confirm=True) == ranking.fused()


def test_a_lost_query_thumbnail_is_made_again_and_an_unlike_stops_confirming(
    library, photos, tmp_path
):
    query = photos / "query.jpg"
    with Library.open(shutil.copytree(library.path, tmp_path / "copy")) as copy:
        (row,) = copy.rows_of([query])[str(query)]
        with closing(sqlite3.connect(copy.path / "thumbnails.sqlite")) as sql, sql:
            sql.execute("UPDATE thumbnails SET jpeg = x'00' WHERE row = ?", (int(row),))
        assert confirmed(copy.search(query).fused(confirm=True)) == SAME - {"query.jpg"}
    ranking = library.search(Query(like=query, unlike=photos / "same-closer.jpg"))
    assert confirmed(ranking.fused(confirm=True)) == set()


def test_the_command_confirms_unless_told_not_to(cli, library, photos):
    search = "search", photos / "query.jpg", "--library", library.path
    for options in ([], ["--stack"]):
        fused = json.loads(cli(*search, "--json", *options).out)["fused"]
        assert [hit.get("confirmed") for hit in fused[:4]] == [True, True, True, None]
    assert "confirmed" not in cli(*search, "--json", "--no-confirm").out
    assert cli(*search).out.count("(same place or object)") == 3


def test_evaluate_adds_a_confirmed_row_when_asked(cli, photos, tmp_path):
    for path in photos.iterdir():
        folder = tmp_path / "set" / ("same" if path.name in SAME else path.stem)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    evaluate = "evaluate", tmp_path / "set", "--json", "--library", tmp_path / "library"
    weights = "--weights", "rgb=1,colour=1,intensity=1"
    plain = json.loads(cli(*evaluate, *weights).out)["lanes"]
    lanes = json.loads(cli(*evaluate, *weights, "--confirm").out)["lanes"]
    assert lanes.pop("fused, confirmed")["map"] > plain["fused"]["map"]
    assert lanes == plain


def test_varied_results_show_a_scene_once(cli, samples, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for number in range(4):
        shot(0, 1 + number / 30, number).save(photos / f"repeat-{number}.jpg")
    for path in sorted(samples.iterdir())[::13]:
        shutil.copy(path, photos)
    with Library.open(tmp_path / "library") as library:
        library.index(photos)
        ranking = library.search(Query(palette=["grey"]))
        plain, varied = ranking.fused(), ranking.varied().fused()
        assert varied == [hit for hit in plain if hit in varied]
        assert sum("repeat" in hit.path for hit in varied) == 1 < len(varied)
        own = library.search(photos / "repeat-0.jpg").varied().lane("colour")
        assert sum("repeat" in hit.path for hit in own) == 2, "The query pushes nothing out."
    line = cli("search", "--palette=grey", "--varied", "--json", "--library", library.path).out
    assert [hit["path"] for hit in json.loads(line)["fused"]] == [hit.path for hit in varied]
