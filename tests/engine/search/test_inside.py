"""Finding something small within pictures, with region codes and without."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.clips import panning, write_clip
from support.copies import photo
from support.pasting import index_with_regions, logo, overlap, paste
from support.places import shot
from whyalike.engine import Example, Filter, Library, Query, WhyalikeError
from whyalike.engine.encodings.inputs import folded, unfolded
from whyalike.engine.search import regions
from whyalike.engine.search.distances import Block


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("inside")


@pytest.fixture(scope="module")
def boxes(folder):
    """Of the logo, by file name. One lies far along a panorama."""
    (photos := folder / "photos").mkdir()
    random, boxes = np.random.default_rng(0), {}
    logo().save(folder / "logo.png")
    for seed in range(12):
        picture = photo(seed, (2000, 360) if seed == 0 else (480, 360))
        if seed < 3:
            boxes[f"{seed}.jpg"] = paste(picture, logo(), 96 if seed else 260, random)
        picture.save(photos / f"{seed}.jpg", quality=90)
    shot(1).save(photos / "place.jpg")
    return boxes


@pytest.fixture(scope="module")
def library(folder, boxes):
    with Library.open(folder / "library") as library:
        index_with_regions(library, folder / "photos")
        yield library


def found(hits):
    return {Path(hit.path).name: hit.box for hit in hits}


def test_a_logo_is_found_with_its_box_before_and_after_geometry(library, folder, boxes):
    ranking = library.search(Query(like=folder / "logo.png", inside=True))
    assert found(ranking.fused(top=3)).keys() == boxes.keys()
    hits = ranking.fused(top=99, confirm=True)
    assert [hit.confirmed for hit in hits] == [True] * 3 + [False] * 10
    assert all(overlap(box, boxes[name]) > 0.8 for name, box in found(hits[:3]).items())
    for hit in hits:
        x, y, width, height = hit.box
        assert 0 <= x < x + width <= hit.width and 0 <= y < y + height <= hit.height
        parts = (weight * hit.distances[view] for view, weight in ranking.weights().items())
        assert hit.distance == pytest.approx(sum(parts))


def test_a_region_finds_its_like_and_filters_hold(library, folder, boxes):
    own = folder / "photos" / "1.jpg"
    ranking = library.search(Query(like=Example(own, boxes["1.jpg"]), inside=True))
    assert Path(ranking.fused(confirm=True)[0].path) == own
    others = ranking.within(Filter(not_files=[own])).fused(top=2, confirm=True)
    assert found(others).keys() == {"0.jpg", "2.jpg"}


def test_region_codes_are_small_unseen_and_go_with_the_deep_pass(library, folder, tmp_path):
    with Library.open(shutil.copytree(library.path, tmp_path / "copy")) as copy:
        assert list(copy.views) == ["rgb", "colour", "intensity", "edges", "text"]
        assert "text.regions" not in copy.snapshot().blocks, "Only a search inside loads them."
        assert copy.search(Query(like=folder / "logo.png", inside=True)).seen_inside == (13, 13)
        assert copy.snapshot().blocks["text.regions"][0].codes[0].nbytes <= 1500
        copy.forget_view("text")
        assert copy.search(Query(like=folder / "logo.png", inside=True)).seen_inside == (0, 13)


def test_without_the_deep_pass_geometry_finds_a_crop_and_says_what_is_missed(cli, folder, boxes):
    shot(1).crop((250, 60, 420, 200)).save(folder / "crop.jpg")
    options = "--library", folder / "quick"
    cli("index", folder / "photos", *options)
    outcome = cli("search", folder / "crop.jpg", "--inside", "--json", *options)
    best, *others = json.loads(outcome.out)["fused"]
    assert (Path(best["path"]).name, best["confirmed"]) == ("place.jpg", True)
    assert overlap(best["box"], (250, 60, 170, 140)) > 0.9
    assert all("box" in hit for hit in others) and "deep pass" in outcome.err


def test_one_video_takes_one_place_and_survives_stacks_and_odd_weights(folder, boxes, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    pictures = [folder / "photos" / f"{seed}.jpg" for seed in (5, 1)]
    write_clip(photos / "clip.mp4", panning(pictures, size=(256, 192)))
    shutil.copy(photos / "clip.mp4", photos / "copy.mp4")
    shutil.copy(pictures[0], photos)
    with Library.open(tmp_path / "library") as library:
        library.index(photos)
        frame = Example(photos / "clip.mp4", seconds=3)
        ranking = library.search(Query(like=frame, inside=True))
        assert len(ranking._boxes) == 3
        assert all(hit.box for stack in library.stacked_lane(ranking, top=1) for hit in stack)
        assert len(ranking.fused({"rgb": 0.4, "colour": -0.6})) == 3
        with pytest.raises(WhyalikeError, match="one moment"):
            library.search(Query(like=photos / "clip.mp4", inside=True))


def test_the_reasons_agree_with_a_confirmed_box(library, folder):
    query = folder / "logo.png"
    for hit in library.search(Query(like=query, inside=True)).fused(top=3, confirm=True):
        why = library.explain(query, Example(hit.path, hit.box), hit)
        assert why.confirmed and why.sentence.startswith("The same")


@pytest.mark.parametrize("more", [{"palette": ["red"]}, {"unlike": [b"x"]}, {"like": []}])
def test_it_takes_one_picture_alone(library, folder, more):
    with pytest.raises(WhyalikeError, match="one picture, and nothing else"):
        library.search(Query(**{"like": folder / "logo.png", **more}, inside=True))


def test_the_rough_scan_equals_a_plain_count():
    random = np.random.default_rng(0)
    codes = random.integers(256, size=(50, 1472), dtype=np.uint8)
    query = random.normal(size=(4, 512)).astype(np.float32)
    parts = np.unpackbits(codes[:, :1216]).reshape(50, 19, 1, 512)
    plain = (parts != (query > 0)).sum(axis=3).min(axis=1).mean(axis=1)
    rough = regions.rough_distances([Block(codes, slice(1, 51))], 51, query)
    assert rough.tolist() == [np.inf, *plain]


@pytest.mark.parametrize("size", [(640, 480), (1600, 400), (300, 2700)])
def test_a_place_in_a_folded_picture_is_traced_back(size):
    picture = Image.new("L", size)
    picture.paste(255, (size[0] * 3 // 4, size[1] // 2, size[0], size[1]))
    square = folded(np.asarray(picture)[..., None], 224)[..., 0]
    traced = Image.fromarray(unfolded(square, size[::-1])).resize(size)
    assert np.abs(np.asarray(traced, int) - picture).mean() < 3
