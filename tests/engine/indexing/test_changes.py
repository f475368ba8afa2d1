import os
import shutil
import threading

import pytest

from support.folders import codes_by_path, counts, indexed, put
from whyalike.engine import WhyalikeError


@pytest.fixture(autouse=True)
def first_run(library, photos, decoded):
    assert counts(library.index(photos)) == {"added": 4}
    decoded.clear()


def test_an_unchanged_folder_decodes_and_commits_nothing(library, photos, decoded):
    generation = library.generation()
    assert counts(library.index(photos)) == {"unchanged": 4}
    assert (decoded, library.generation()) == ([], generation)


def test_moved_renamed_and_swapped_files_keep_their_codes(library, photos, decoded):
    before = codes_by_path(library)
    (photos / "trip").rename(photos / "Trip")
    (photos / "a.jpg").rename(photos / "spare")
    (photos / "b.jpg").rename(photos / "a.jpg")
    (photos / "spare").rename(photos / "b.jpg")
    assert counts(library.index(photos)) == {"moved": 4}
    after = codes_by_path(library)
    assert after[str(photos / "b.jpg")] == before[str(photos / "a.jpg")]
    assert after[str(photos / "Trip/c.jpg")] == before[str(photos / "trip/c.jpg")]
    assert decoded == []


def test_a_touched_file_is_not_decoded(library, photos, decoded):
    os.utime(photos / "a.jpg", (1, 1))
    assert counts(library.index(photos)) == {"unchanged": 4}
    assert decoded == []


def test_an_edit_that_keeps_size_and_date_is_noticed(library, photos):
    path = photos / "a.jpg"
    status, before = path.stat(), codes_by_path(library)
    put(path, 99)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert counts(library.index(photos)) == {"updated": 1, "unchanged": 3}
    assert codes_by_path(library)[str(path)] != before[str(path)]


def test_a_deleted_file_leaves(library, photos):
    shutil.rmtree(photos / "trip")
    assert counts(library.index(photos)) == {"removed": 2, "unchanged": 2}
    assert len(library.search(photos / "a.jpg").fused()) == 2


@pytest.mark.parametrize("empty_mount_point", [False, True])
def test_an_offline_folder_stays_searchable(library, photos, decoded, empty_mount_point):
    away = photos.rename(photos.with_name("away"))
    if empty_mount_point:
        photos.mkdir()
    report = library.index(photos)
    assert (counts(report), report.offline) == ({}, [str(photos)])
    assert library.info().folders == [(str(photos), False)]
    hits = library.search(photos / "a.jpg").fused()
    assert [hit.online for hit in hits] == [False] * 4
    assert library.preview(photos / "a.jpg").facts.width == 32
    away.replace(photos)
    assert counts(library.index()) == {"unchanged": 4}
    assert decoded == []


def test_a_linked_drive_inside_a_folder_goes_offline_alone(library, photos, tmp_path):
    drive = put(tmp_path / "drive" / "e.jpg", 9).parent
    (photos / "archive").symlink_to(drive)
    assert counts(library.index()) == {"added": 1, "unchanged": 4}
    drive.rename(tmp_path / "unplugged")
    report = library.index()
    assert (counts(report), report.offline) == ({"unchanged": 4}, [str(photos / "archive")])
    (photos / "archive").unlink()
    assert counts(library.index()) == {"removed": 1, "unchanged": 4}


def test_a_renamed_folder_is_recognised_under_its_new_name(library, photos, decoded):
    renamed = photos.rename(photos.with_name("Fotos"))
    assert counts(library.index(renamed)) == {"moved": 4}
    assert (library.info().folders, decoded) == ([(str(renamed), True)], [])


def test_a_backup_does_not_take_the_files_of_an_offline_folder(library, photos, tmp_path):
    backup = shutil.copytree(photos, tmp_path / "backup")
    photos.rename(tmp_path / "away")
    assert counts(library.index(backup)) == {"added": 4}
    assert library.info().pictures == 8


def test_a_relocated_folder_keeps_its_codes(library, photos, decoded, tmp_path):
    copy = shutil.copytree(photos, tmp_path / "new drive")
    shutil.rmtree(photos)
    with pytest.raises(WhyalikeError, match="holds none of the files"):
        library.relocate(photos, put(tmp_path / "other" / "z.jpg", 1).parent)
    library.relocate(photos, copy)
    assert counts(library.index()) == {"unchanged": 4}
    assert (indexed(library)[0], decoded) == (str(copy / "a.jpg"), [])


def test_a_forgotten_sub_folder_stays_out_until_it_is_named(library, photos):
    library.forget(photos / "trip")
    assert counts(library.index()) == {"unchanged": 2}
    assert len(library.snapshot().rows) == 2
    assert counts(library.index(photos / "trip")) == {"added": 2}
    library.forget(photos)
    assert (library.info().folders, indexed(library)) == ([], [])
    assert (photos / "a.jpg").exists()


def test_a_folder_added_twice_or_nested_counts_once(library, photos, tmp_path, decoded):
    (tmp_path / "link").symlink_to(photos)
    assert counts(library.index(photos, f"{photos}/", tmp_path / "link")) == {"unchanged": 4}
    assert counts(library.index(photos / "trip")) == {"unchanged": 2}
    assert counts(library.index(tmp_path)) == {"unchanged": 4}
    assert (library.info().folders, decoded) == ([(str(tmp_path), True)], [])


def test_an_exclusion_lasts(library, photos):
    assert counts(library.index(photos, exclude=["trip/day", "A.*"])) == {
        "removed": 2,
        "unchanged": 2,
    }
    assert counts(library.index()) == {"unchanged": 2}


def test_a_file_that_went_to_the_cloud_keeps_its_codes(library, photos):
    (photos / "a.jpg").rename(photos / ".a.jpg.icloud")
    assert counts(library.index()) == {"unchanged": 4}


def test_a_skipped_file_is_tried_again_only_when_changed_or_asked(library, photos, decoded):
    (photos / "bad.jpg").write_text("no picture")
    for _ in range(2):
        assert [skipped.path for skipped in library.index().skipped] == [str(photos / "bad.jpg")]
    assert len(decoded) == 1
    library.index(retry=True)
    assert len(decoded) == 2
    put(photos / "bad.jpg", 7)
    assert counts(library.index()) == {"added": 1, "unchanged": 4}
    assert library.info().skipped == []


def test_an_added_view_computes_only_itself(library, photos):
    before = library.collection().tolist()
    shards = set(os.listdir(library.path / "shards"))
    library.add_view("edges")
    assert library.search(photos / "a.jpg").lane("edges") == []
    assert counts(library.index()) == {"updated": 4}
    assert library.collection().tolist() == before
    assert shards < set(os.listdir(library.path / "shards"))
    assert len(library.search(photos / "a.jpg").lane("edges")) == 4


def test_the_newest_files_come_first(library, photos, decoded):
    for age in (2, 3, 1):
        os.utime(put(photos / f"{age}.jpg", 10 + age), (0, 1e9 - age))
    library.index(workers=1)
    assert [os.path.basename(path) for path in decoded] == [b"1.jpg", b"2.jpg", b"3.jpg"]


@pytest.mark.parametrize("name", ["new.jpg", os.fsdecode(b"caf\xe9.jpg")])
def test_watching_notices_a_new_file(library, photos, name):
    stop = threading.Event()
    timers = [threading.Timer(1, put, [photos / "trip" / name, 8]), threading.Timer(20, stop.set)]
    for timer in timers:
        timer.start()
    noticed = any(library.index().added for _ in library.watch(stop))
    timers[1].cancel()
    assert noticed


def test_items_are_offline_as_soon_as_info_says_so(library, photos):
    library.index(photos)
    rows = library.collection()
    assert library.items(rows)[0].online
    photos.rename(photos.with_name("away"))
    assert not library.info().folders[0].online
    assert not library.items(rows)[0].online
