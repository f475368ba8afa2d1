"""Dates, from indexing to the filters."""

import datetime
import json
import os
import time

import pytest

from support.clips import clock, write_clip
from support.folders import counts, put
from support.format_1 import as_format_1
from support.pictures import encoded, exif, scene, write_dng, xmp
from whyalike.engine import Filter

THE_DAY = Filter(after=datetime.date(2019, 7, 14), before=datetime.date(2019, 7, 15))
TAKEOUT = json.dumps({"photoTakenTime": {"timestamp": "1563150600"}}).encode()  # 20:30 there.


def xmp_of(year):
    return xmp({"exif:DateTimeOriginal": f"{year}-07-14T10:30:00"})


def years(library):
    items = library.items(library.collection())
    return {os.path.basename(i.path): time.gmtime(i.taken).tm_year for i in items if i.taken}


def test_every_source_dates_a_new_library_and_an_old_one(library, tmp_path, time_zone):
    time_zone("EST5EDT,M3.2.0,M11.1.0")
    folder = tmp_path / "dates"
    names = ["a.jpg", "b.jpg", "c.jpg", "d.jpg", "IMG-20190714-WA0003.jpg"]
    names += ["Screenshot 2019-07-14 at 10.30.00.png", "Screenshot_20190714-103000.png"]
    for seed, name in enumerate(names):
        put(folder / name, seed)
    for name in ("a.jpg.json", "b.jpg.supplemental-metadata.json"):
        (folder / name).write_bytes(TAKEOUT)
    for name in ("c.jpg.xmp", "d.xmp"):
        (folder / name).write_bytes(xmp_of(2019))
    (folder / "e.jpg").write_bytes(encoded(scene((64, 48)), "JPEG", xmp=xmp_of(2019)))
    write_clip(folder / "f.mp4", clock(2), metadata={"creation_time": "2019-07-15T00:30:00Z"})
    write_dng(folder / "undated.dng", scene((64, 48)), taken="")

    def check(library):
        found = library.items(library.collection(THE_DAY))
        assert {os.path.basename(item.path) for item in found} == {*names, "e.jpg", "f.mp4"}
        assert "undated.dng" not in years(library)

    library.index(folder, workers=1)
    check(library)
    before = library.collection().tolist(), sorted(os.listdir(library.path / "shards"))
    with as_format_1(library) as library:
        assert len(library.collection(THE_DAY)) == 0
        tasks = set()
        report = library.index(workers=1, progress=lambda now: tasks.add(now.task.split()[0]))
        assert counts(report) == {"unchanged": 10} and not tasks & {"Indexing", "Updating"}
        check(library)
        assert sorted(library.collection()) == sorted(before[0])
        assert sorted(os.listdir(library.path / "shards")) == before[1]


def test_dates_follow_sidecars_and_names_without_decoding(library, photos, decoded):
    own = encoded(scene((64, 48)), "JPEG", exif=exif(taken="2001:07:14 10:30:00"))
    (photos / "own.jpg").write_bytes(own)
    (photos / "own.xmp").write_bytes(xmp_of(2019))
    library.index(photos)
    decoded.clear()

    def now():
        library.index()
        found = years(library)
        assert found.pop("own.jpg") == 2001
        return found

    assert now() == {}
    (photos / "a.jpg.json").write_bytes(TAKEOUT)
    assert now() == {"a.jpg": 2019}
    (sidecar := photos / "a.xmp").write_bytes(xmp_of(2010))
    assert now() == {"a.jpg": 2010}
    status = sidecar.stat()
    sidecar.write_bytes(xmp_of(2011))
    os.utime(sidecar, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert now() == {"a.jpg": 2011}
    sidecar.unlink()
    assert now() == {"a.jpg": 2019}
    moved = (photos / "a.jpg").rename(photos / "trip/IMG_20150714_103000.jpg")
    assert now() == {moved.name: 2015}
    moved.rename(photos / "trip/plain.jpg")
    assert (now(), decoded) == ({}, [])


@pytest.mark.usefixtures("decoded")
def test_a_drive_unplugged_before_its_sidecars_are_read_gets_its_dates(library, photos, tmp_path):
    (photos / "a.xmp").write_bytes(xmp_of(2019))

    def unplug(progress):
        if progress.task == "Reading dates" and photos.exists():
            photos.rename(tmp_path / "away")

    library.index(photos, progress=unplug)
    (tmp_path / "away").rename(photos)
    library.index()
    assert years(library) == {"a.jpg": 2019}
