import numpy as np
import pytest

from whyalike.engine.encodings.inputs import (
    INPUTS,
    as_picture,
    centre_crop,
    folded,
    resized,
    unsquashed,
)
from whyalike.engine.encodings.palette import palette_of

RED, GREEN = (200, 40, 40), (37, 123, 40)  # Equally bright.


def padded(planes, side):
    return unsquashed(resized(planes, side, side), planes.shape[:2])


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
    palette = palette_of(halves(RED, GREEN))
    assert palette.colours == [RED, GREEN]
    assert palette.shares == pytest.approx([2 / 3, 1 / 3], abs=0.02)
    assert palette_of(halves(RED, GREEN), count=1).colours == [RED]
    assert palette_of(np.zeros((1, 1, 3), np.uint8)).colours == [(0, 0, 0)]


@pytest.mark.parametrize("fit", [folded, padded])
@pytest.mark.parametrize("shape", [(100, 130), (100, 400), (900, 100), (100, 1600)])
def test_a_disc_at_the_end_of_a_long_picture_is_seen_and_stays_roundish(fit, shape):
    y, x = np.indices(shape)
    disc = np.hypot(y - (shape[0] - 45), x - (shape[1] - 45)) < 40
    square = fit(255 * disc.astype(np.uint8)[..., None], 192)
    height, width = np.ptp(np.argwhere(square[..., 0] > 127), axis=0) + 1
    assert square.shape == (192, 192, 1)
    assert 0.4 < width / height < 2.5


@pytest.mark.parametrize("fit", [folded, padded])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2)])
def test_the_thinnest_pictures_fit_too(fit, shape):
    assert np.array_equal(fit(np.full((*shape, 3), 7, np.uint8), 128), np.full((128, 128, 3), 7))
