"""Explanations say what was measured, and their evidence is faithful to the lanes."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageColor

from support.hiding import is_faithful
from support.pasting import overlap
from support.places import shot
from whyalike.engine import LEGENDS, Example, Library, explain
from whyalike.engine.analysis.why.sentence import colour_name
from whyalike.engine.media.thumbnail import decode_thumbnail
from whyalike.engine.search import reader


@pytest.fixture(scope="module")
def library(sample_library):
    with Library.open(sample_library) as library:
        yield library


def saved(folder, *pictures):
    for number, picture in enumerate(pictures):
        picture.save(folder / f"{number}.png")
    return [folder / f"{number}.png" for number in range(len(pictures))]


def test_the_command_needs_no_library_and_agrees_with_a_search(cli, library, samples, tmp_path):
    pair = samples / "star-dots-ocean.jpg", samples / "star-dots-forest.jpg"
    options = "--library", tmp_path / "none", "--sheet", tmp_path / "why.png"
    why = json.loads(cli("why", *pair, "--json", *options).out)
    (hit,) = [hit for hit in library.search(pair[0]).fused(top=99) if hit.path == str(pair[1])]
    assert {view: one["distance"] for view, one in why["views"].items()} == hit.distances
    assert why["views"]["colour"]["verdict"] == "not alike" and "green" in why["sentence"]
    assert [sum(one[side] for one in why["colours"]) for side in "ab"] == pytest.approx([1, 1])
    assert why["regions"] and [path.name for path in tmp_path.iterdir()] == ["why.png"]
    assert cli("why", *pair).out.startswith(why["sentence"])


def test_a_closer_darker_shot_is_told_so_and_outlined(library, tmp_path):
    closer = shot(0).crop((200, 100, 440, 280)).resize((480, 360)).point(lambda v: v * 0.7)
    why = library.explain(*saved(tmp_path, shot(0), closer))
    assert why.confirmed and why.sentence.startswith("The same place or object, seen closer.")
    assert "is darker" in why.sentence
    in_first, in_second = why.regions[0]
    assert overlap(in_first, (200, 100, 240, 180)) > 0.8 < overlap(in_second, (0, 0, 480, 360))


def test_nothing_is_claimed_of_unlike_pictures(library, tmp_path):
    why = library.explain(*saved(tmp_path, shot(0).convert("L"), Image.new("RGB", (90, 60), "red")))
    assert not why.confirmed and why.regions == []
    assert "hardly a colour in common" in why.sentence and "is in colour" in why.sentence
    assert not any(colour.is_common for colour in why.colours)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (200, 1500)])
def test_pictures_of_any_shape_are_explained(library, samples, tmp_path, size):
    (odd,) = saved(tmp_path, shot(0).resize(size))
    why = library.explain(odd, samples / "star-dots-ocean.jpg")
    assert all(overlay.shape[2] == 4 for view in LEGENDS for overlay in why.overlays(view))
    assert library.explain(odd, odd).sentence == "The same picture, or very nearly."


@pytest.mark.parametrize("lane", LEGENDS)
def test_hiding_the_evidence_counts_for_more_than_hiding_as_much_else(
    library, samples, tmp_path, lane
):
    random, verdicts = np.random.default_rng(0), []
    for path in sorted(samples.iterdir())[::2]:
        pair = path, library.search(path).lane(lane, 3)[2].path
        if lane == "colour":  # Samples share all their colours or none, so each gets a strip.
            pictures = [Image.open(one) for one in pair]
            for picture, colour in zip(pictures, ("magenta", "yellow"), strict=True):
                picture.paste(colour, (0, 0, 150, picture.height))
            pair = saved(tmp_path, *pictures)
        verdicts.append(is_faithful(library.explain(*pair), lane, random))
    judged = [verdict for verdict in verdicts if verdict is not None]
    assert len(judged) >= 5 and np.mean(judged) >= 0.9


def test_pointing_lights_up_the_like_place_and_the_same_colour(library, samples):
    """The first star lies at the top left, and the second at the bottom right."""
    why = library.explain(samples / "star-stripes-ocean.jpg", samples / "star-stripes-sunset.jpg")
    veil = why.like_place(0, (0.35, 0.35))[1][..., 3]
    assert veil[10, 10] < 60 and veil[2, 2] > 180
    index = why.colour_at(0, (0.95, 0.95))
    ours, theirs = (overlay[..., 3] for overlay in why.where_colour(index))
    assert ours[-2, -2] == 0 and theirs.mean() > ours.mean()


def test_a_regions_boxes_are_in_pixels_of_the_whole_picture(tmp_path):
    first, second = saved(tmp_path, shot(0), shot(0).crop((240, 120, 480, 360)))
    why = explain(Example(first, (240, 120, 240, 240)), second)
    assert overlap(why.regions[0][0], (240, 120, 240, 240)) > 0.8


def test_offline_pictures_are_explained_from_their_thumbnails(samples, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    away = shutil.copy(samples / "star-dots-ocean.jpg", drive)
    with Library.open(tmp_path / "library") as library:
        library.index(drive)
        shutil.rmtree(drive)
        assert library.explain(samples / "star-dots-ocean.jpg", away).confirmed


def test_a_cloud_placeholder_is_not_opened(library, samples, monkeypatch):
    monkeypatch.setattr(reader, "is_in_cloud", lambda status: True)
    path = samples / "star-dots-ocean.jpg"
    thumbnail = decode_thumbnail(*library.thumbnails(library.rows_of([path])[str(path)]).values())
    assert np.array_equal(library.explain(path, path).sides[1].pixels, thumbnail)


def test_a_bad_file_is_named_and_no_input_is_overwritten(cli, samples, tmp_path):
    good, bad = samples / "star-dots-ocean.jpg", tmp_path / "bad.jpg"
    bad.write_text("no picture")
    for pair in ((good, bad), (bad, good), (good, tmp_path / "bad-missing.jpg")):
        outcome = cli("why", *pair)
        assert outcome.code == 1 and f"Cannot read {tmp_path}/bad" in outcome.err
    sheet = tmp_path / "sheet.png"
    assert cli("why", good, good, "--sheet", sheet).code == 0
    assert "is one of the pictures" in cli("why", good, sheet, "--sheet", sheet).err


NAMES = {"black": "black", "silver": "grey", "white": "white", "firebrick": "red", "tan": "sand"}
NAMES |= {"darkorange": "orange", "gold": "yellow", "olive": "olive", "forestgreen": "green"}
NAMES |= {"teal": "teal", "skyblue": "blue", "navy": "blue", "rebeccapurple": "purple"}
NAMES |= {"hotpink": "pink", "pink": "pink", "saddlebrown": "brown"}


def test_colours_get_their_everyday_names():
    assert {css: colour_name(ImageColor.getrgb(css)) for css in NAMES} == NAMES
