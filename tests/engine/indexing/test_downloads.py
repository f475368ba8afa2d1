"""Large files, which are recognised by samples."""

import os
import shutil
import struct

import pytest

from support.clips import clock, write_clip
from support.folders import counts, put
from support.format_1 import as_format_1, with_a_view_of_format_1
from support.pictures import scene, write_dng

pytestmark = pytest.mark.usefixtures("decoded")

PADDING = 4 << 20


@pytest.fixture
def library(library):
    return with_a_view_of_format_1(library)


def preallocated(path):
    if path.suffix == ".dng":
        write_dng(path, scene((64, 48)))
    else:
        write_clip(path, clock(10))
    with path.open("ab") as file:
        file.write(struct.pack(">I4s", PADDING + 8, b"free") + bytes(PADDING))
    return path


@pytest.mark.parametrize("name", ["a.mp4", "a.dng"])
@pytest.mark.parametrize("is_format_1", [False, True])
@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_download_that_finishes_is_read_again(library, tmp_path, name, is_format_1, is_renamed):
    (folder := tmp_path / "downloads").mkdir()
    path = preallocated(folder / name)
    library.index(folder)
    with as_format_1(library) if is_format_1 else library as library:
        with path.open("r+b") as file:
            file.seek(150_000)  # Between the first two samples.
            file.write(b"the last piece")
        if is_renamed:
            path.rename(folder / f"done {name}")
        expected = {"added": 1, "removed": 1} if is_renamed else {"updated": 1}
        assert counts(library.index()) == expected


def test_a_touched_moved_or_copied_video_keeps_its_codes(library, photos, decoded):
    path = preallocated(photos / "a.mp4")
    library.index(photos)
    decoded.clear()
    os.utime(path, (1, 1))
    assert counts(library.index()) == {"unchanged": 5}
    with as_format_1(library) as library:
        path = path.rename(photos / "trip/b.mp4")
        assert counts(library.index()) == {"moved": 1, "unchanged": 4}
        shutil.copy(path, photos / "c.mp4")
        path.unlink()
        assert counts(library.index()) == {"moved": 1, "unchanged": 4}
    assert decoded == []


@pytest.mark.parametrize("is_swapped", [False, True])
def test_format_1_tells_another_drive_from_an_edit(library, photos, tmp_path, is_swapped):
    library.index(photos)
    names = [path.relative_to(photos) for path in photos.rglob("*.jpg")]
    if is_swapped:
        photos.rename(tmp_path / "away")
    for seed, name in enumerate(names, 10):
        put(photos / name, seed)
    with as_format_1(library) as library:
        assert counts(library.index()) == {"added" if is_swapped else "updated": 4}
        assert library.info().pictures == (8 if is_swapped else 4)
