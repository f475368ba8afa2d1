import json
import random
import shutil

import numpy as np
import pytest
from PIL import Image

from support import edits
from support.clips import panning, write_clip
from support.pictures import exif, scene, write_dng
from support.user import names
from whyalike.engine import Library
from whyalike.engine.analysis.copies.neighbours import near_pairs
from whyalike.engine.analysis.copies.overlay import match_thumbnails
from whyalike.engine.media.thumbnail import thumbnail_pixels
from whyalike.engine.runtime.progress import ignore_progress

PHOTO = scene((400, 300))


def are_copies(first, second):
    return match_thumbnails(*(thumbnail_pixels(np.array(image)) for image in (first, second)))


@pytest.mark.parametrize("edit", [edit for edit in edits.EDITS if edit is not edits.shared])
def test_an_edited_copy_is_a_copy(edit):
    assert are_copies(PHOTO, edit(PHOTO, random.Random(1)))


def test_a_turned_copy_is_a_copy():
    assert are_copies(PHOTO, PHOTO.transpose(Image.Transpose.ROTATE_90))


def test_another_shot_or_another_colour_is_no_copy():
    wide = scene((480, 300))
    panned = wide.crop((0, 0, 400, 300)), wide.crop((40, 0, 440, 300))
    assert not are_copies(*panned)
    assert not are_copies(PHOTO, scene((400, 300), seed=1))
    assert not are_copies(PHOTO, Image.merge("RGB", PHOTO.split()[::-1]))


def test_sorting_finds_the_pairs_that_comparing_all_would():
    generator = np.random.default_rng(0)
    signatures = generator.integers(2**63, size=(4000, 16), dtype=np.uint64)
    noise = np.bitwise_and.reduce(generator.integers(2**63, size=(3, 200, 16), dtype=np.uint64))
    signatures[1:400:2] = signatures[:400:2] ^ noise
    signatures[-1] = signatures[-2]
    expected = {(first, first + 1) for first in (*range(0, 400, 2), 3998)}
    found = np.sort(near_pairs(signatures, 0.3, ignore_progress))
    assert set(map(tuple, found.tolist())) == expected


def test_the_command_lists_groups_best_first_and_deletes_nothing(cli, tmp_path):
    folder, library = tmp_path / "photos", tmp_path / "library"
    folder.mkdir()
    PHOTO.resize((200, 150)).save(folder / "a small.jpg")
    PHOTO.save(folder / "b original.jpg", quality=95)
    scene((400, 300), seed=1).save(folder / "other.jpg")
    write_clip(folder / "clip.mp4", panning([folder / "other.jpg"]))
    shutil.copy(folder / "clip.mp4", folder / "clip again.mp4")
    cli("index", folder, "--library", library)
    lines = cli("duplicates", "--json", "--library", library).out.splitlines()
    pictures, clips = (json.loads(line)["paths"] for line in lines)
    assert pictures == [str(folder / "b original.jpg"), str(folder / "a small.jpg")]
    assert sorted(clips) == [str(folder / "clip again.mp4"), str(folder / "clip.mp4")]
    assert len(list(folder.iterdir())) == 5


def test_bursts_raw_pairs_and_live_photos_stack(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    wide = scene((440, 300))
    for name, left, clock in (("b1", 0, "30:00"), ("b2", 30, "30:01"), ("later", 15, "35:00")):
        shot = wide.crop((left, 0, left + 400, 300))
        shot.save(folder / f"{name}.jpg", exif=exif(taken=f"2019:07:14 10:{clock}"))
    scene((600, 400), seed=1).save(folder / "pair.jpg")
    write_dng(folder / "pair.dng", scene((600, 400), seed=1), taken="2001:01:01 10:00:00")
    scene(seed=2).save(folder / "live.jpg")
    write_clip(folder / "live.mov", panning([folder / "live.jpg"]))
    with Library.open(tmp_path / "library") as library:
        library.index(folder)
        stacks = library.stacks(library.search(folder / "b1.jpg").fused())
    assert sorted(sorted(names(stack)) for stack in stacks) == [
        ["b1.jpg", "b2.jpg"],
        ["later.jpg"],
        ["live.jpg", "live.mov"],
        ["pair.dng", "pair.jpg"],
    ]
