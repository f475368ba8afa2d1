"""A failure of ours is never blamed on a file."""

import json

import pytest
from PIL import Image

from support.folders import codes_by_path, counts, in_every_process, indexed
from support.stand_ins import SMALL_DEEP, built_in_file
from whyalike.engine import log_file


@pytest.mark.parametrize("trouble", ["fail on squares", "crash on squares"])
@pytest.mark.parametrize("is_deep", [True, False], ids=["deep", "quick"])
def test_one_encodings_failure_stops_no_other_and_is_tried_again(
    library, photos, monkeypatch, tmp_path, trouble, is_deep
):
    square = photos / "square.png"
    Image.new("RGB", (40, 40), "red").save(square)
    source = f"{SMALL_DEEP}\nENCODING = replace(ENCODING, is_deep={is_deep})"
    with built_in_file(monkeypatch, tmp_path, source) as switches:
        (switches / trouble).touch()
        report = library.index(photos, deep=True, workers=1)
        ((path, reason),) = report.failed
        assert (path, report.skipped, report.added) == (str(square), [], 5)
        assert "a fault in whyalike itself" in reason
        assert len(codes_by_path(library, "colour")) == 5
        assert sum(len(block.codes) for block in library.snapshot().blocks["text@3"]) == 4

        (switches / trouble).unlink()
        report = library.index()
        assert (counts(report), report.failed) == ({"updated": 1, "unchanged": 4}, [])
        assert len(codes_by_path(library, "text")) == 5


def test_a_slip_in_reading_is_logged_with_its_traceback(
    cli, library, photos, monkeypatch, tmp_path
):
    slip = """
from whyalike.engine.media import thumbnail
def slipping_thumbnail(pixels):
    return [][1]
thumbnail.encode_thumbnail = slipping_thumbnail
"""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with monkeypatch.context() as patch:
        in_every_process(patch, tmp_path, slip)
        outcome = cli("index", photos, "--json", "--workers", "1", "--library", library.path)
    report = json.loads(outcome.out)
    assert (len(report["failed"]), report["skipped"], library.info().skipped) == (4, [], [])
    assert "a fault in whyalike itself (IndexError" in outcome.err
    assert str(log_file("command")) in outcome.err and "Traceback" not in outcome.err
    assert "in slipping_thumbnail" in log_file("command").read_text()
    library.index()
    assert len(indexed(library)) == 4
