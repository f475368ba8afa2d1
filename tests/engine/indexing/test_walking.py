import json
import os

import pytest

from support.clips import clock, write_clip
from support.folders import counts, indexed, picture_bytes, put, run
from whyalike.engine.media import files

pytestmark = pytest.mark.usefixtures("decoded")

ODD_NAMES = [
    "UPPER.JPG",
    "a 'b' \"c\".jpg",
    "line\nbreak\x1b[31m.jpg",
    "100%_<b>.jpg",
    "cafe\u0301.jpg",
    os.fsdecode(b"\xff\xfe/latin\xe9.jpg"),
]


def test_odd_names_come_back_exactly_and_print_as_text(library, tmp_path, cli):
    paths = [str(put(tmp_path / "odd" / name, seed)) for seed, name in enumerate(ODD_NAMES)]
    library.index(tmp_path / "odd")
    found = cli("search", paths[-1], "--json", "--library", library.path).out
    assert found.isascii()
    assert sorted(hit["path"] for hit in json.loads(found)["fused"]) == sorted(paths)
    printed = cli("search", paths[-1], "--library", library.path).out
    assert r"line\nbreak\x1b[31m.jpg" in printed


def test_clutter_is_left_out_below_the_chosen_folder_only(library, tmp_path):
    folder = tmp_path / ".hidden root"
    clutter = [".x.jpg", "._x.jpg", ".Trash-1000/x.jpg", "@eaDir/x.jpg", "$RECYCLE.BIN/x.jpg"]
    for name in [*clutter, "Catalog Previews.lrdata/x.jpg", "notes.txt", "kept.jpg"]:
        put(folder / name, 0)
    assert library.index(folder).skipped == []
    assert indexed(library) == [str(folder / "kept.jpg")]


def test_the_library_itself_is_left_out(library, photos, tmp_path):
    put(library.path / "x.jpg", 0)
    assert counts(library.index(tmp_path)) == {"added": 4}


def test_links_are_followed_once_and_loops_end(library, photos, tmp_path):
    outside = put(tmp_path / "outside" / "e.jpg", 5).parent
    put(tmp_path / "beside.jpg", 6)
    links = {"loop": photos, "up": tmp_path, "again": photos / "trip", "self": photos / "self"}
    links |= {"out": outside, "out2": outside, "f.jpg": put(tmp_path / "far" / "f.jpg", 7)}
    for name, target in links.items():
        (photos / name).symlink_to(target)
    (outside / "back").symlink_to(photos)
    assert counts(library.index(photos)) == {"added": 6}
    assert str(photos / "trip/c.jpg") in indexed(library)


def test_pipes_and_broken_links_are_skipped_with_their_reasons(library, photos):
    os.mkfifo(photos / "pipe.jpg")
    (photos / "broken.jpg").symlink_to(photos / "nothing")
    (photos / "folder.jpg").mkdir()
    broken, pipe = library.index(photos).skipped
    assert broken == (str(photos / "broken.jpg"), "a link to a missing file")
    assert pipe.path == str(photos / "pipe.jpg")


@pytest.mark.parametrize("mode", [0o000, 0o400])
def test_an_unreadable_sub_folder_is_not_a_deleted_one(library, photos, mode):
    library.index(photos)
    (photos / "trip").chmod(mode)
    report = json.loads(run("index", "--json", "--library", library.path).stdout)
    (photos / "trip").chmod(0o700)
    assert report["removed"] == 0
    assert "Permission denied" in report["skipped"][0]["reason"]
    report = library.index()
    assert (counts(report), report.skipped) == ({"unchanged": 4}, [])


@pytest.mark.parametrize("is_chosen_itself", [False, True])
def test_a_photos_library_gives_its_originals_only(library, tmp_path, is_chosen_itself):
    bundle = tmp_path / "Pictures/Photos Library.photoslibrary"
    originals = [put(bundle / name, 0) for name in ("Masters/2019/a.jpg", "originals/A/a.jpg")]
    for name in ("resources/derivatives/masters/A", "resources/renders", "Thumbnails", "private"):
        put(bundle / name / "a.jpg", 1)
    library.index(bundle if is_chosen_itself else bundle.parent)
    assert indexed(library) == list(map(str, originals))


def test_odd_names_go_by_content_and_other_files_are_counted(library, tmp_path, cli, monkeypatch):
    folder = tmp_path / "mixed"
    media = [put(folder / name, 0) for name in ("none", "a.jpg_large")]
    (folder / "a.tga").write_bytes(picture_bytes(1, "TGA"))
    media += [folder / "a.tga", write_clip(folder / "a.ts", clock(5))]
    media += [write_clip(folder / "a.mpg", clock(5), 25).rename(folder / "a.MOD")]
    for name in ("a.THM", "a.LRV", "a.jpg.part", "a.pdf", "b.PDF"):
        put(folder / name, 2)
    for name in ("README", "code.ts"):
        (folder / name).write_text("export const words = 1;\n" * 50)
    others = {".thm": 1, ".lrv": 1, ".part": 1, ".pdf": 2, "": 1, ".ts": 1}
    report = json.loads(cli("index", folder, "--json", "--library", library.path).out)
    assert (report["passed_over"], report["skipped"]) == (others, [])
    assert indexed(library) == sorted(map(str, media))

    with monkeypatch.context() as patch:
        patch.setattr(files, "_open_at_once", None)  # A rescan opens none of them.
        assert "passed over: 7 (2 .pdf, " in cli("index", "--library", library.path).err
    put(folder / "README", 3)
    assert counts(library.index()) == {"added": 1, "unchanged": 5}
