"""Each default lane follows what its name says."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from support.pictures import scene
from whyalike.engine import Library, Query
from whyalike.engine.encodings.built_in import built_in
from whyalike.engine.encodings.encoding import install_encoding, load_encoding
from whyalike.engine.encodings.palette import palette_of
from whyalike.engine.search.distances import measure

RED, BLUE, GRASS, WHITE = (200, 30, 40), (40, 70, 190), (70, 130, 50), (255, 255, 255)


def subject_on(subject, ground):
    pixels = np.full((96, 96, 3), ground, np.uint8)
    pixels[28:68, 28:68] = subject
    return pixels


@pytest.fixture(scope="module")
def colour(tmp_path_factory):
    return install_encoding("colour", None, tmp_path_factory.mktemp("colour"))


def colour_codes(encoding, *pictures):
    return encoding.encode(np.stack([encoding.prepare(pixels) for pixels in pictures]))


def apart(lane, folder, query, *others):
    encoding = install_encoding(lane, None, folder)
    codes = colour_codes(encoding, *(np.asarray(picture) for picture in (query, *others)))
    return measure(codes[1:], codes[:1]).values()[0]


def test_colour_plays_down_a_plain_backdrop_wherever_the_subject_stands(tmp_path):
    elsewhere = np.roll(subject_on(RED, WHITE), 22, axis=(0, 1))
    pictures = subject_on(RED, GRASS), elsewhere, subject_on(BLUE, GRASS)
    same_subject, same_ground = apart("colour", tmp_path, *pictures)
    assert same_subject < 0.2 < same_ground


def test_colour_counts_a_dark_half_and_ignores_places(tmp_path):
    noon = np.full((96, 96, 3), (230, 150, 60), np.uint8)
    sunset = noon.copy()
    sunset[40:] = 0
    moved, without_the_dark = apart("colour", tmp_path, sunset, sunset.swapaxes(0, 1).copy(), noon)
    assert moved < 0.02 and without_the_dark > 0.25
    assert palette_of(sunset).without_backdrop == [(0, 0, 0), (230, 150, 60)]


def test_intensity_follows_the_place_and_the_light(tmp_path):
    def lone(shape, x, sky=220):
        picture = Image.new("RGB", (300, 200), (sky,) * 3)
        getattr(ImageDraw.Draw(picture), shape)((x - 35, 50, x + 35, 170), fill=(sky // 4,) * 3)
        return picture

    others = lone("rectangle", 60), lone("ellipse", 240), lone("ellipse", 60, sky=60)
    same_place, other_side, at_night = apart("intensity", tmp_path, lone("ellipse", 60), *others)
    assert same_place < min(other_side, at_night)


def test_edges_sees_the_rim_and_colours_of_equal_lightness(tmp_path):
    def striped(one, other, inside=None):
        stripes = np.where((np.arange(240) // 8 % 2)[:, None, None], one, other).repeat(240, axis=1)
        if inside:
            stripes[26:-26, 26:-26] = inside
        return stripes.astype(np.uint8)

    flat, equally_light = striped(WHITE, WHITE), striped((200, 40, 40), (37, 123, 40))
    in_colour, blank = apart("edges", tmp_path, striped(WHITE, BLUE), equally_light, flat)
    assert in_colour < 0.15 and blank > 0.35
    assert apart("edges", tmp_path, flat, striped(WHITE, BLUE, inside=WHITE))[0] > 0.25


@pytest.mark.parametrize("lane", ["rgb", "edges"])
def test_a_panorama_is_nearer_to_its_parts_than_to_squashed_ones(lane, tmp_path):
    def row(across):
        picture = Image.new("RGB", (1280, 256), "white")
        for x in range(0, 1280, across * 2):
            for y in range(0, 256, 64):
                ImageDraw.Draw(picture).ellipse((x, y, x + across, y + 32), fill=BLUE)
        return picture

    part = row(32).crop((0, 0, 512, 256)).resize((256, 128)).crop((0, 0, 128, 128))
    to_part, to_squashed = apart(lane, tmp_path, row(32), part, row(32).resize((256, 256)))
    assert to_part < to_squashed


def test_grey_is_the_first_intensity_encoding(tmp_path):
    first = built_in()["intensity"]
    grey = install_encoding("grey", None, tmp_path)
    old = load_encoding("intensity", tmp_path / "lost", grey.recipe)
    pixels = np.asarray(scene((120, 90), 1))
    assert old.definition is first
    assert np.array_equal(colour_codes(grey, pixels), colour_codes(old, pixels))


def test_a_pure_colour_finds_a_duller_one_of_its_hue(colour):
    purple, denim = (110, 50, 150), (60, 95, 170)
    codes = colour_codes(colour, subject_on(purple, WHITE), subject_on(denim, WHITE))
    assert measure(codes, colour.palette_codes([(0, 0, 255)])).values().mean(axis=0).argmin() == 1


def test_the_querys_palette_leaves_out_a_plain_backdrop():
    assert palette_of(subject_on(RED, WHITE)).without_backdrop == [RED]
    assert palette_of(subject_on(WHITE, WHITE)).without_backdrop == [WHITE]


@pytest.mark.parametrize(("view", "part"), [("rgb", 0), ("edges", 1), ("colour", 2)])
def test_a_lane_finds_its_own_part_of_a_sample(view, part, sample_library, samples):
    """Samples are named shape-pattern-palette, and eight others share each part."""
    with Library.open(sample_library) as library:
        shared = [
            Path(hit.path).stem.split("-")[part] == path.stem.split("-")[part]
            for path in samples.glob("*.jpg")
            for hit in library.search(Query(like=path)).lane(view, top=7)[1:]
        ]
    assert np.mean(shared) > 0.75
