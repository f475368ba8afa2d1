"""A library as format 1 wrote it. Every later release must open it whole: never remake the file.

It holds generated pictures, a clip, a file that was skipped, a deleted picture, a trained view with
float codes, saved weights and a preset. `answers.json` is what that release said of it.
"""

import json
import shutil
from pathlib import Path

import pytest

from whyalike.engine import Library
from whyalike.engine.media.thumbnail import decode_thumbnail


@pytest.fixture
def kept(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path


@pytest.fixture
def answers(kept):
    return json.loads((kept / "answers.json").read_text())


def assert_same_lane(hits, expected):
    assert [(Path(hit.path).name, hit.seconds) for hit in hits] == [
        (Path(hit["path"]).name, hit.get("seconds")) for hit in expected
    ]
    for hit, before in zip(hits, expected, strict=True):
        assert hit.distances == pytest.approx(before["distances"], abs=1e-4)


def test_it_opens_whole_without_its_pictures(kept, answers):
    with Library.open(kept / "library", create=False) as library:
        info, before = library.info(), answers["info"]
        assert (info.pictures, info.videos) == (before["pictures"], before["videos"])
        assert [{"name": view.name, "bits": view.bits} for view in info.views] == before["views"]
        assert [skipped._asdict() for skipped in info.skipped] == before["skipped"]
        assert library.weights == pytest.approx(before["weights"])
        assert library.presets()["Mine"]["edges"] == 1

        hits = library.search(answers["search"]["query"]).fused(top=99)
        assert_same_lane(hits, answers["search"]["fused"])
        thumbnails = library.thumbnails(hit.row for hit in hits)
        assert all(decode_thumbnail(thumbnails[hit.row]).any() for hit in hits)


def test_it_follows_its_pictures_and_matches_new_queries(kept, answers):
    name = Path(answers["search"]["query"]).name
    with Library.open(kept / "library") as library:
        library.relocate(answers["info"]["folders"][0]["path"], kept / "pictures")
        report = library.index()
        assert (report.added, report.updated, report.removed) == (0, 8, 0), "All get better codes."
        best = library.search((kept / "pictures" / name).read_bytes()).fused(top=1)[0]
    assert Path(best.path).name == name
    assert max(best.distances.values()) < 0.1  # Other processors round differently.
