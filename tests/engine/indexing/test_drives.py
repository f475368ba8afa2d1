"""Drives that come, go and take turns, and telling that from ordinary changes."""

import json
import os
import shutil

import pytest

from support.folders import codes_by_path, counts, indexed, put
from whyalike.engine import Example, Filter, WhyalikeError, copy_files
from whyalike.engine.media import volumes

pytestmark = pytest.mark.usefixtures("decoded")


def fill(folder, first_seed, count=6, name="{}.jpg"):
    for number in range(count):
        put(folder / name.format(number), first_seed + number)
    return folder


def swap(first, second):
    first.rename(spare := first.with_name("spare"))
    second.rename(first)
    spare.rename(second)


def offline(library):
    return [item for item in library.items(library.collection()) if not item.online]


@pytest.fixture
def drive(library, tmp_path, decoded):
    library.index(fill(tmp_path / "drive", 0))
    decoded.clear()
    return tmp_path / "drive"


@pytest.mark.parametrize("name", ["{}.jpg", "other{}.jpg"])
def test_two_drives_that_take_turns_both_stay(library, drive, tmp_path, decoded, name):
    other = fill(tmp_path / "other", 10, name=name)
    swap(drive, other)
    report = library.index()
    assert (counts(report), report.vanished) == ({"added": 6}, {str(drive): 6})
    assert report.offline == [str(drive)]
    rows = set(library.collection())
    decoded.clear()
    for _ in range(3):
        away = {item.row for item in offline(library)}
        swap(drive, other)
        assert counts(library.index()) == {"unchanged": 6}
        assert {item.row for item in offline(library)} == rows - away
        for picture in [*drive.iterdir(), *other.iterdir()]:
            best = library.search(picture.read_bytes()).fused(top=1)[0]
            assert (best.path, best.distance) == (str(drive / picture.name), 0)
            assert best.online == (picture.parent == drive)
        assert len(library.collection(Filter(not_folder=drive))) == 0
    assert (set(library.collection()), decoded) == (rows, [])


def test_a_picture_that_is_away_is_not_taken_for_its_namesake(library, drive, tmp_path):
    swap(drive, fill(tmp_path / "other", 10))
    library.index()
    item = offline(library)[0]
    away = Example(item.path, file=item.file)
    assert library.search(away).fused(top=1)[0].row == item.row
    assert library.search(item.path).fused(top=1)[0].online
    assert (library.preview(away).pixels != library.preview(item.path).pixels).any()
    with pytest.raises(WhyalikeError, match="offline"):
        copy_files([item], tmp_path / "copies")


def test_another_volume_loses_not_even_one_file(library, drive, monkeypatch):
    monkeypatch.setattr(volumes, "_uuid", lambda device: "another")
    (drive / "0.jpg").unlink()
    put(drive / "1.jpg", 11)
    report = library.index()
    assert (counts(report), report.vanished) == ({"added": 1, "unchanged": 4}, {str(drive): 2})
    (drive / "2.jpg").unlink()
    assert counts(library.index()) == {"removed": 1, "unchanged": 4}


def test_drives_that_cannot_be_told_apart_go_by_their_files_dates(library, drive, tmp_path):
    other = fill(tmp_path / "other", 10)
    for path in other.iterdir():
        os.utime(path, (1e9, 1e9))
    for expected in ({"added": 6}, {"unchanged": 6}, {"unchanged": 6}):
        for number in range(6):
            swap(drive / f"{number}.jpg", other / f"{number}.jpg")
        assert counts(library.index()) == expected
        assert len(offline(library)) == 6


def test_indexing_one_part_of_another_drive_loses_nothing(library, drive, tmp_path):
    put(drive / "trip/a.jpg", 20)
    library.index()
    swap(drive, put(tmp_path / "other/trip/a.jpg", 21).parents[1])
    assert counts(library.index(drive / "trip")) == {"added": 1}
    assert len(offline(library)) == 7


def test_a_linked_drive_is_judged_by_itself(library, drive, tmp_path):
    (drive / "card").symlink_to(fill(tmp_path / "card", 10, 1))
    library.index()
    swap(tmp_path / "card", fill(tmp_path / "second card", 20, 1))
    assert counts(library.index()) == {"added": 1, "unchanged": 6}
    assert len(offline(library)) == 1


@pytest.mark.parametrize("stray", ["notes.txt", "stray.jpg", "folder/notes.txt"])
def test_a_stray_file_in_the_empty_mount_point_removes_nothing(library, drive, tmp_path, stray):
    before = codes_by_path(library)
    drive.rename(tmp_path / "away")
    put(drive / stray, 30)
    assert library.index().removed == 0
    best = library.search(drive / "3.jpg").fused(top=1)[0]
    assert (best.path, best.online) == (str(drive / "3.jpg"), False)
    swap(drive, tmp_path / "away")
    assert counts(library.index()) == {"unchanged": 6}
    assert codes_by_path(library).items() >= before.items()


def test_when_most_files_vanish_one_command_confirms_it(library, drive, cli):
    for number in range(4):
        (drive / f"{number}.jpg").unlink()
    here = "--library", library.path
    for _ in range(2):
        report = json.loads(cli("index", "--json", *here).out)
        assert (report["removed"], report["vanished"]) == (0, {str(drive): 4})
    assert "forget --vanished" in cli("index", *here).err
    assert f"Vanished from {drive}: 4" in cli("info", *here).out
    assert "vanished: 4" in cli("forget", "--vanished", *here).err
    report = library.index()
    assert (counts(report), report.offline, len(indexed(library))) == ({"unchanged": 2}, [], 2)


def test_vanished_files_are_counted_once_and_recognised_elsewhere(library, drive, tmp_path):
    library.index(fill(drive / "inner", 10), exclude=["*.gif"])
    (tmp_path / "sorted").mkdir()
    for number in range(5):
        shutil.move(drive / f"inner/{number}.jpg", tmp_path / "sorted")
    assert library.index().vanished == {str(drive / "inner"): 5}
    assert counts(library.index(tmp_path / "sorted")) == {"moved": 5}
    assert library.info().vanished == {}


def test_deleting_half_or_excluding_most_is_no_accident(library, drive):
    fill(drive / "trip", 10)
    library.index()
    shutil.rmtree(drive / "trip")
    assert counts(library.index()) == {"removed": 6, "unchanged": 6}
    assert counts(library.index(drive, exclude=["[0-4].jpg"])) == {"removed": 5, "unchanged": 1}


@pytest.mark.parametrize("is_saved_anew", [False, True])
def test_a_batch_edit_is_no_accident(library, drive, is_saved_anew):
    for number in range(6):
        path = drive / f"{number}.jpg"
        put(drive / "draft" if is_saved_anew else path, 10 + number).replace(path)
    report = library.index()
    assert (counts(report), report.vanished) == ({"updated": 6}, {})


def test_forgetting_a_folder_keeps_one_that_differs_in_case(library, drive):
    for name in ("trip", "Trip", "t[r]ip", "Trip/trip"):
        put(drive / name / "a.jpg", 10)
    library.index()
    library.forget(drive / "trip")
    assert counts(library.index()) == {"unchanged": 9}
    assert counts(library.index(drive / "Trip", exclude=["*.gif"])) == {"unchanged": 2}


@pytest.mark.parametrize(
    ("again", "exclude"), [("trip", []), ("trip", ["*.gif"]), ("trip/day", [])]
)
def test_a_sub_folder_that_is_forgotten_added_and_deleted_is_gone(library, drive, again, exclude):
    put(drive / "trip/day/a.jpg", 10)
    library.index()
    library.forget(drive / "trip")
    assert counts(library.index(drive / again, exclude=exclude)) == {"added": 1}
    shutil.rmtree(drive / "trip")
    report = library.index()
    assert (counts(report), report.offline) == ({"removed": 1, "unchanged": 6}, [])
    assert library.info().folders == [(str(drive), True)]


def test_an_unplugged_drive_inside_another_folder_stays(library, drive, monkeypatch):
    card = fill(drive / ".media/card", 10, 2)
    with monkeypatch.context() as patch:
        patch.setattr(volumes, "_uuid", lambda device: "card")
        library.index(card)
    shutil.rmtree(card)
    assert os.fspath(card) in library.index().offline
    assert len(indexed(library)) == 8
