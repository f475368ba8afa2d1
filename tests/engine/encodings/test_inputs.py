import numpy as np
import pytest

from whyalike.engine.encodings.inputs import INPUTS, as_picture, centre_crop
from whyalike.engine.encodings.palette import dominant_colours

RED, GREEN = (200, 40, 40), (37, 123, 40)  # Equally bright.


def halves(left, right):
    pixels = np.full((40, 60, 3), left, np.uint8)
    pixels[:, 40:] = right
    return pixels


@pytest.mark.parametrize(
    ("name", "channels"), [("rgb", 3), ("crcb", 2), ("intensity", 1), ("edges", 1)]
)
def test_each_input_has_its_channels_and_can_be_shown(name, channels):
    planes = INPUTS[name](halves(RED, GREEN))
    assert (planes.shape, planes.dtype) == ((40, 60, channels), np.uint8)
    assert as_picture(planes).shape == (40, 60, 3)


def test_chroma_ignores_brightness_and_intensity_ignores_colour():
    assert np.ptp(INPUTS["crcb"](halves(30, 220))) == 0
    assert np.ptp(INPUTS["intensity"](halves(RED, GREEN))) == 0


def test_edges_are_found_between_colours_of_one_brightness():
    assert np.flatnonzero(INPUTS["edges"](halves(RED, GREEN))[20]).tolist() == [39, 40]


def test_a_centre_crop_is_the_middle_of_the_picture():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)
    assert np.array_equal(centre_crop(pixels, 40, 30), pixels[5:35, 15:45])
    assert centre_crop(pixels[:1], 256, 227).shape == (227, 227, 3)


def test_a_palette_has_each_colour_once_the_commonest_first():
    assert dominant_colours(halves(RED, GREEN)) == [RED, GREEN]
    assert dominant_colours(halves(RED, GREEN), count=1) == [RED]
    assert dominant_colours(np.zeros((1, 1, 3), np.uint8)) == [(0, 0, 0)]
