"""Each default lane follows what its name says."""

from pathlib import Path

import numpy as np
import pytest

from whyalike.engine import Library, Query
from whyalike.engine.encodings.encoding import install_encoding
from whyalike.engine.encodings.palette import dominant_colours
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


def test_colour_follows_the_subject_and_not_its_ground(colour):
    pictures = subject_on(RED, GRASS), subject_on(RED, WHITE), subject_on(BLUE, GRASS)
    codes = colour_codes(colour, *pictures)
    _, same_subject, same_ground = measure(codes, codes[:1]).values()[0]
    assert same_subject < 0.2 < same_ground


def test_a_pure_colour_finds_a_duller_one_of_its_hue(colour):
    purple, denim = (110, 50, 150), (60, 95, 170)
    codes = colour_codes(colour, subject_on(purple, WHITE), subject_on(denim, WHITE))
    assert measure(codes, colour.palette_codes([(0, 0, 255)])).values().mean(axis=0).argmin() == 1


def test_the_querys_palette_leaves_out_a_plain_backdrop():
    assert dominant_colours(subject_on(RED, WHITE)) == [RED]
    assert dominant_colours(subject_on(WHITE, WHITE)) == [WHITE]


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
