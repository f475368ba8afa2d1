import json
import shutil

import pytest
from PIL import Image, ImageDraw

from support.copies import photo
from support.documents import DOCUMENTS
from support.pictures import exif
from support.user import names
from whyalike.engine import Library

COPIES = {f"copy {number}.jpg" for number in range(50)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Fifty copies of one photo, and pictures that are all different however alike they look."""
    folder = tmp_path_factory.mktemp("stacks") / "photos"
    folder.mkdir()
    for number in range(40):
        width = 480 - 6 * number
        photo().resize((width, round(width * 3 / 4))).save(folder / f"copy {number}.jpg")
    for number in range(40, 50):
        shutil.copy(folder / "copy 0.jpg", folder / f"copy {number}.jpg")
    for number, amount in enumerate(("183.68", "188.68")):
        for make in DOCUMENTS:
            make(amount).save(folder / f"{make.__name__} {number}.jpg")
        taken = exif(taken=f"2019:07:1{number} 10:00:00")
        photo(1).save(folder / f"trail {number}.jpg", exif=taken)
        photo(2).save(folder / f"{number}.gif", save_all=True, append_images=[photo(3 + number)])
        captioned = photo(5)
        ImageDraw.Draw(captioned).text((200, 320), amount, "white", font_size=16)
        captioned.save(folder / f"caption {number}.jpg")
        product = Image.new("RGB", (400, 400), "white")
        dye = Image.new("RGB", (240, 200), ("#c02030", "#f080b0")[number])
        product.paste(Image.blend(photo(6, dye.size), dye, 0.7), (80, 100))
        product.save(folder / f"purse {number}.jpg")
    with Library.open(folder.with_name("library")) as library:
        library.index(folder)
    return folder


def test_a_stack_hides_no_different_picture(folder):
    with Library.open(folder.with_name("library")) as library:
        stacks = library.stacked_lane(library.search(folder / "trail 0.jpg"), top=100)
    assert [set(names(stack)) for stack in stacks if len(stack) > 1] == [COPIES]


def test_a_stack_is_whole_in_every_lane_however_short(folder):
    with Library.open(folder.with_name("library")) as library:
        ranking = library.search(folder / "copy 39.jpg")
        views = ranking.views
    for view in views:  # Anew, so that no lane gains by what another has found.
        with Library.open(folder.with_name("library")) as library:
            lane = library.stacked_lane(library.search(folder / "copy 39.jpg"), {view: 1}, 2)
        assert len(lane) == 2
        assert set(names(lane[0])) | {"copy 39.jpg"} == COPIES


def test_ten_stacks_are_given_beside_fifty_copies_of_the_query(cli, folder):
    options = "--stack", "--top", 10, "--json", "--library", folder.with_name("library")
    answer = json.loads(cli("search", folder / "copy 0.jpg", *options).out)
    for hits in (answer["fused"], *answer["views"].values()):
        assert len(hits) == 10
        assert sum("copy" in hit["path"].rpartition("photos")[2] for hit in hits) == 1
