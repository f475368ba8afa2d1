"""Which file leads a group and which are spare, by the files as they are now."""

import json
import os
import random
import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from support import edits
from support.copies import halved, outline, photo
from support.documents import invoice
from support.pictures import encoded, exif, png_chunk, png_with, scene, write_dng, xmp
from support.programs import vips
from whyalike.engine import Library


def tagged(group, tag, value):
    tags = Image.Exif()
    (tags.get_ifd(group) if group else tags)[tag] = value
    return tags


def with_iptc_keyword(image, path):
    record = b"\x1c\x02\x19" + struct.pack(">H", 5) + b"beach"
    block = b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    image.save(path, extra=b"\xff\xed" + struct.pack(">H", len(block) + 2) + block)


def with_sidecar(image, path):
    image.save(path)
    path.with_suffix(".xmp").write_bytes(xmp({"xmp:Rating": 4}))


def saving(**options):
    return lambda image, path: image.save(path, **options)


# By the file's name: how to save it, and what it then holds.
HOLDINGS = {
    "date.jpg": (saving(exif=exif(taken="2019:07:14 10:00:00")), "a capture date"),
    "place.jpg": (saving(exif=tagged(ExifTags.IFD.GPSInfo, 2, (51.0, 30.0, 0.0))), "a place"),
    "rating.jpg": (saving(xmp=xmp({"xmp:Rating": 5})), "a rating"),
    "caption.jpg": (saving(exif=tagged(None, 270, "At the lake")), "a caption"),
    "comment.jpg": (saving(comment="At the lake"), "a caption"),
    "keywords.jpg": (with_iptc_keyword, "keywords"),
    "sidecar.jpg": (with_sidecar, "a sidecar"),
    "print.jpg": (lambda i, path: i.convert("CMYK").save(path), "colours separated for print"),
    "motion.jpg": (
        lambda image, path: path.write_bytes(encoded(image, "JPEG") + b"ftypmp42"),
        "a clip or more pictures",
    ),
    "layers.png": (
        lambda image, path: path.write_bytes(png_with(image, png_chunk(b"mkBF", b"layers"))),
        "other tags",
    ),
}


def test_a_smaller_copy_that_holds_something_of_its_own_is_kept(find, photos):
    for seed, (name, (save, _)) in enumerate(HOLDINGS.items()):
        photo(seed).save(photos / f"original {seed}.jpg", quality=92)
        os.utime(photos / f"original {seed}.jpg", (1e9, 1e9))
        save(halved(Image.open(photos / f"original {seed}.jpg")), photos / name)
    groups = find()
    assert groups.spares == []
    assert {os.path.basename(copy.path): copy.why_kept for _, copy in groups} == {
        name: f"it alone has {what}" for name, (_, what) in HOLDINGS.items()
    }


def test_what_no_thumbnail_shows_is_kept(find, photos):
    photo(0).save(photos / "opaque.png")
    clear = halved(photo(0)).convert("RGBA")
    clear.putpixel((0, 0), (*clear.getpixel((0, 0))[:3], 200))
    clear.save(photos / "clear.png")
    deep = np.asarray(photo(1), "u2") * 257
    tifffile.imwrite(photos / "deep.tif", deep, metadata=None)
    tifffile.imwrite(photos / "deep, other low bits.tif", deep ^ 1, metadata=None)
    groups = find()
    assert len(groups) == 2 and groups.spares == []


def test_a_date_that_both_hold_or_that_a_name_gives_keeps_nothing(find, photos):
    tags = exif(taken="2019:07:14 10:00:00")
    photo().save(photos / "original.jpg", quality=92, exif=tags)
    small = halved(Image.open(photos / "original.jpg"))
    small.save(photos / "dated.jpg", exif=tags)
    small.save(photos / "IMG-20200102-WA0001.jpg")
    assert outline(find()) == [["original.jpg", "-IMG-20200102-WA0001.jpg", "-dated.jpg"]]


def test_the_original_leads_larger_and_older_files(find, photos):
    for seed, edit in enumerate((*edits.DECEIVING_EDITS, edits.framed)):
        photo(seed).save(photos / f"{seed} original.jpg", quality=88)
        edited = edit(Image.open(photos / f"{seed} original.jpg"), random.Random(seed))
        edited.save(photos / f"{seed} edit.jpg", quality=97)
        os.utime(photos / f"{seed} edit.jpg", (1e9, 1e9))
    photo(7).save(photos / "7 original.jpg", quality=88)
    Image.open(photos / "7 original.jpg").save(photos / "7 edit.png")
    groups = outline(find())
    assert [best for best, _ in groups] == [f"{seed} original.jpg" for seed in range(8)]
    assert not any(other.startswith("-") for _, other in groups)


def test_an_enlargement_with_grain_does_not_make_its_original_spare(find, photos):
    for seed in range(6):
        scene((320, 240), seed).save(photos / f"{seed} original.jpg", quality=85)
        os.utime(photos / f"{seed} original.jpg", (1e9, 1e9))
        large = np.asarray(Image.open(photos / f"{seed} original.jpg").resize((640, 480)))
        grain = np.random.default_rng(seed).normal(0, 2 + seed, (480, 640, 1))
        grainy = Image.fromarray((large + grain).clip(0, 255).astype("u1"))
        grainy.save(photos / f"{seed} grainy.jpg", quality=95)
    groups = find()
    assert len(groups) == 6 and groups.spares == []


def test_age_settles_which_of_two_grainy_pictures_came_first(find, photos):
    photo().save(photos / "large.jpg", quality=92)
    os.utime(photos / "large.jpg", (1.1e9, 1.1e9))  # The clock may not tick between two saves.
    vips(photos / "large.jpg", photos / "small.jpg", 0.43, 80)
    assert outline(find()) == [["large.jpg", "-small.jpg"]]
    os.utime(photos / "small.jpg", (1e9, 1e9))
    assert outline(find()) == [["small.jpg", "large.jpg"]]
    os.utime(photos / "large.jpg", (1e9, 1e9))  # As when both came out of one archive.
    assert find().spares == []


def test_the_cameras_tags_speak_for_a_soft_original(find, photos):
    scene((640, 480)).save(photos / "original.jpg", quality=92, exif=tagged(None, 271, "Maker"))
    vips(photos / "original.jpg", photos / "small.jpg", 0.7, 95)
    Image.open(photos / "small.jpg").save(photos / "small.jpg", quality=95)
    assert outline(find()) == [["original.jpg", "-small.jpg"]]


def test_other_shots_and_raw_files_are_no_copies(find, photos):
    for day in (14, 17):
        photo().save(photos / f"trail {day}.jpg", exif=exif(taken=f"2019:07:{day} 10:00:00"))
    scene((600, 400), seed=1).save(photos / "pair.jpg", exif=exif(taken="2019:07:14 10:30:00"))
    write_dng(photos / "pair.dng", scene((600, 400), seed=1), scene((600, 400), seed=1))
    assert find() == []


def test_a_file_is_not_its_own_copy(library, photos, tmp_path):
    photo().save(photos / "only.jpg")
    os.link(photos / "only.jpg", photos / "hard.jpg")
    (photos / "soft.jpg").symlink_to(photos / "only.jpg")
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "linked").symlink_to(photos)
    library.index(photos, tmp_path / "one", tmp_path / "two")
    assert library.duplicates() == []


@pytest.fixture
def pair(library, photos):
    """An indexed original, and its spare copy."""
    photo().save(photos / "original.jpg", quality=92)
    halved(Image.open(photos / "original.jpg")).save(photos / "small.jpg")
    library.index(photos)
    return photos / "original.jpg", photos / "small.jpg"


@pytest.mark.parametrize("accident", [os.remove, photo(1).save], ids=["deleted", "overwritten"])
def test_the_survivor_of_a_lost_original_is_not_spare(library, pair, accident):
    groups = library.duplicates()
    assert outline(groups) == [["original.jpg", "-small.jpg"]]
    accident(pair[0])
    assert library.judge_copies(groups) == []
    assert library.duplicates() == []


@pytest.mark.parametrize("deleted", ["original.jpg", "twin.jpg"])
def test_a_deleted_twin_hides_no_group(library, photos, pair, deleted):
    shutil.copy(pair[0], photos / "twin.jpg")
    library.index(photos)
    os.remove(photos / deleted)
    (survivor,) = {"original.jpg", "twin.jpg"} - {deleted}
    assert outline(library.duplicates()) == [[survivor, "-small.jpg"]]


def test_nothing_is_spare_beside_an_offline_file(library, photos, tmp_path):
    drive = tmp_path / "drive"
    drive.mkdir()
    photo().save(drive / "original.jpg", quality=92)
    shutil.copy(drive / "original.jpg", photos / "same.jpg")
    photo(1).save(drive / "large.jpg", quality=92)
    halved(photo(1)).save(photos / "small.jpg")
    library.index(photos, drive)
    drive.rename(tmp_path / "unplugged")
    with Library.open(library.path) as later:
        groups = later.duplicates()
    assert outline(groups) == [["large.jpg", "small.jpg"], ["same.jpg", "original.jpg"]]
    assert [group[1].kind for group in groups] == ["unchecked"] * 2


def test_files_that_await_a_new_reading_are_not_all_equal(library, photos):
    for seed in range(3):
        photo(seed).save(photos / f"{seed}.bmp")  # All of one size.
    shutil.copy(photos / "0.bmp", photos / "0 again.bmp")
    library.index(photos)
    library.close()
    (library.path / "thumbnails.sqlite").unlink()
    with closing(sqlite3.connect(library.path / "catalogue.sqlite")) as catalogue, catalogue:
        catalogue.execute("UPDATE files SET fingerprint = x''")
    with Library.open(library.path) as damaged:
        assert {item.fingerprint for item in damaged.items(damaged.collection())} == {b""}
        groups = damaged.duplicates()
    assert outline(groups) == [["0.bmp", "-0 again.bmp"]]
    assert groups.limits == ["Pictures that lack a thumbnail, and were not compared: 3."]


def test_copies_are_found_beside_many_alike_pages_and_the_limit_is_told(cli, photos, tmp_path):
    for number in range(12):
        invoice(f"{number}00").save(photos / f"page {number}.png")
    photo().save(photos / "original.jpg", quality=92)
    halved(Image.open(photos / "original.jpg")).save(photos / "small.jpg")
    cli("index", photos, "--library", tmp_path / "library")
    outcome = cli("duplicates", "--json", "--library", tmp_path / "library")
    group = json.loads(outcome.out)
    assert group["paths"] == [str(photos / "original.jpg"), str(photos / "small.jpg")]
    assert group["spare"] == group["paths"][1:]
    assert [file["kind"] for file in group["files"]] == ["best", "lesser"]
    assert "only the closest were compared" in outcome.err
