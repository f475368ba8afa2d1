"""What the pixels of two picture files tell."""

import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from support import edits
from support.copies import halved, photo
from support.documents import DOCUMENTS
from support.pictures import exif, stored_for
from support.programs import PROGRAMS, pillow, pillow_with_tags
from whyalike.engine.analysis.copies.pictures import compare_pictures
from whyalike.engine.analysis.copies.relation import Relation

PHOTO = photo(size=(481, 363))
SMALLER = Relation("smaller", first_is_source=True, adds_nothing=True)


@pytest.fixture
def original(tmp_path):
    PHOTO.save(tmp_path / "original.jpg", quality=92)
    return tmp_path / "original.jpg"


@pytest.fixture
def other(tmp_path):
    return tmp_path / "other.jpg"


def compare(first, second):
    """Without the doubt, which is right for PHOTO: its detail is grain."""
    relation = compare_pictures(str(first), str(second))
    return relation and relation._replace(is_doubtful=False)


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("orientation", [1, 6])
def test_any_programs_smaller_copy_is_a_lesser_copy(program, orientation, original, other):
    stored_for(PHOTO, orientation).save(original, quality=92, exif=exif(orientation))
    program(original, other, 0.43, 80)
    assert compare(original, other) == SMALLER


def test_a_photo_stored_on_its_side_can_be_more_compressed(original, other):
    stored_for(PHOTO, 6).save(original, quality=92, exif=exif(6))
    pillow_with_tags(original, other, 1, 30)
    assert compare(original, other) == Relation("more compressed", True, adds_nothing=True)


@pytest.mark.parametrize("mode", ["L", "CMYK"])
def test_grey_and_cmyk_originals_have_lesser_copies(mode, original, other):
    PHOTO.convert(mode).save(original, quality=92)
    pillow(original, other, 0.5, 80)
    assert compare(original, other) == SMALLER


@pytest.mark.parametrize("quality", [95, 100])
@pytest.mark.parametrize("program", PROGRAMS)
def test_saving_again_at_a_higher_quality_makes_no_original(program, quality, original, other):
    PHOTO.save(original, quality=80)
    program(original, other, 1, quality)
    relation = compare(original, other)
    assert relation.first_is_source is not False


@pytest.mark.parametrize("edit", [*edits.DECEIVING_EDITS, edits.framed, edits.captioned])
def test_the_pixels_alone_tell_an_edit_from_its_source(edit, original, other):
    edit(Image.open(original), random.Random(2)).save(other, quality=95)
    relation = compare(original, other)
    assert relation.first_is_source and not relation.adds_nothing


@pytest.mark.parametrize("scale", [1, 1.5])
def test_added_grain_does_not_pass_for_detail(scale, original, other):
    image = Image.open(original)
    pixels = np.asarray(image.resize((round(image.width * scale), round(image.height * scale))))
    grain = np.random.default_rng(0).normal(0, 4 * scale, pixels.shape[:2])[..., None]
    Image.fromarray((pixels + grain).clip(0, 255).astype("u1")).save(other, quality=95)
    assert not compare(original, other).adds_nothing


def test_a_screenshot_is_found_where_the_sky_merges_with_the_screen(original, other):
    PHOTO.save(original, quality=92)
    image = Image.open(original)
    image.paste("white", (0, 0, image.width, 50))
    image.save(original, quality=92)
    screen = Image.new("RGB", (image.width, 1001), "white")
    screen.paste(image, (0, (screen.height - image.height) // 2))
    screen.save(other, quality=90)
    assert compare(original, other)


def test_a_product_with_less_ground_around_it_is_not_taken_for_the_source(original, other):
    product = Image.new("RGB", (400, 400), "white")
    product.paste(photo(size=(200, 240)), (100, 80))
    product.save(original, quality=92)
    product.crop((30, 30, 370, 370)).save(other, quality=92)
    assert compare(original, other).first_is_source is not False


@pytest.mark.parametrize("ink", ["white", "#a0a0a0", "red"])
def test_a_tiny_caption_keeps_a_smaller_copy(ink, original, other):
    small = halved(Image.open(original))
    ImageDraw.Draw(small).text((180, 160), "2019", ink, font_size=8)
    small.save(other, quality=80)
    assert not compare(original, other).adds_nothing


def test_two_captions_make_two_pictures(original, other):
    for path, words in ((original, "Happy birthday"), (other, "Get well soon")):
        image = PHOTO.copy()
        ImageDraw.Draw(image).text((120, 300), words, "white", font_size=30)
        image.save(path, quality=92)
    assert compare(original, other) is None


def test_one_product_in_two_colours_is_two_pictures(original, other):
    for path, colour in ((original, "#c02030"), (other, "#f080b0")):
        product = Image.new("RGB", (400, 400), "white")
        dyed = Image.blend(photo(size=(240, 200)), Image.new("RGB", (240, 200), colour), 0.7)
        product.paste(dyed, (80, 100))
        product.save(path, quality=92)
    assert compare(original, other) is None


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("make", DOCUMENTS)
def test_one_digit_makes_another_document(make, suffix, tmp_path):
    source, copy = tmp_path / f"source{suffix}", tmp_path / f"copy{suffix}"
    make("183.68").save(source, quality=90)
    make("188.68").save(copy, quality=90)
    assert compare(source, copy) is None
    pillow(copy, copy, 0.5, 75)
    assert compare(source, copy) is None
    pillow(source, copy, 0.5, 75)
    assert compare(source, copy) == SMALLER


def test_a_digit_too_small_to_read_still_keeps_its_page(tmp_path, other):
    for amount in ("183.68", "183.88"):
        DOCUMENTS[0](amount).save(tmp_path / f"{amount}.png")
    pillow(tmp_path / "183.88.png", other, 0.35, 50)
    relation = compare(tmp_path / "183.68.png", other)
    assert not (relation and relation.adds_nothing)


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".tif"])
def test_every_page_counts(suffix, tmp_path):
    def save(name, *seeds):
        first, *rest = (photo(seed, (160, 120)) for seed in seeds)
        first.save(tmp_path / f"{name}{suffix}", save_all=True, append_images=rest)
        return tmp_path / f"{name}{suffix}"

    whole = save("whole", 0, 1, 2)
    assert compare(whole, save("again", 0, 1, 2)).adds_nothing
    assert compare(whole, save("other end", 0, 1, 3)) is None
    assert compare(whole, save("shorter", 0, 1)) is None
    assert compare(whole, save("still", 0)) is None
