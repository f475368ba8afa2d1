"""The deep pass in the window, and the weights of a query that names a view."""

import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from support.folders import colour_library, put
from support.hub import FILE, serve_hub
from support.stand_ins import SMALL_DEEP, built_in_file, with_download
from support.user import LEFT, names, wait_until
from whyalike.engine import Example, Library
from whyalike.engine.indexing import run
from whyalike.engine.networks.prepared import model_cache


@pytest.fixture
def photos(tmp_path):
    for seed in range(8):
        put(tmp_path / "photos" / f"{seed}.jpg", seed)
    return tmp_path / "photos"


@pytest.fixture
def small_library(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "COMMIT_EVERY_S", 0)
    monkeypatch.setattr(run, "default_worker_count", lambda: 1)
    with colour_library(tmp_path / "Small.whyalike") as library:
        library.index(photos)
    return library.path


@pytest.fixture
def small_deep(monkeypatch, tmp_path):
    with built_in_file(monkeypatch, tmp_path, SMALL_DEEP) as switches:
        yield switches


def tap(button):
    """A click that does not wait for the deep pass to end."""
    wait_until(button.isVisible)
    QTest.mouseClick(button, LEFT)


def wait_for_status(user, text):
    wait_until(lambda: text in user.window.statusBar().activity.text())


def type_words(user, words):
    box = user.page.toolbar.words
    box.setText(words)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_the_offer_comes_once_with_gain_download_and_time(
    make_window, small_library, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    user = make_window("--library", small_library)
    user.wait(user.page.offer.isVisible)
    text = user.page.offer.text.text()
    assert all(part in text for part in ("better", "words", "1.5 GB", " s in the background"))
    user.click(user.page.offer.decline)
    assert not user.page.offer.isVisible()
    user.window.close()
    user = make_window("--library", small_library)
    assert not user.page.offer.isVisible() and user.session.contents.info.deep is None


def test_the_pass_shows_progress_yields_pauses_and_survives_a_restart(
    small_deep, make_window, small_library, photos
):
    (small_deep / "stall").touch()
    user = make_window("--library", small_library)
    tap(user.page.offer.accept)
    wait_for_status(user, "Looking deeper 3/8")
    wait_until(lambda: user.session.contents.info.deep == (3, 8))
    type_words(user, "red")
    wait_until(lambda: "seen 3 of 8 files" in user.lane().note.text())
    assert user.lane().note.isVisible() and len(user.hits()) == 3

    put(photos / "new.jpg", 9)
    wait_until(lambda: user.session.contents.info.deep == (3, 9))

    status = user.window.statusBar()
    tap(status.pause)
    wait_for_status(user, "paused")
    wait_until(lambda: not user.session.deep_pass.busy)
    tap(status.pause)
    wait_for_status(user, "Looking deeper 6/9")
    user.window.close()

    (small_deep / "stall").unlink()
    user = make_window("--library", small_library)
    user.wait(lambda: user.session.contents.info.deep == (9, 9))
    assert not (user.page.offer.isVisible() or user.window.statusBar().pause.isVisible())


@pytest.mark.parametrize("ending", ["cancel", "pause and cancel", "pause and resume"])
def test_the_download_is_paused_or_cancelled(
    make_window, small_library, monkeypatch, tmp_path, ending
):
    with (
        serve_hub(monkeypatch, tmp_path) as hub,
        built_in_file(monkeypatch, tmp_path, with_download(SMALL_DEEP, FILE)),
    ):
        hub.second_half.clear()
        user = make_window("--library", small_library)
        status = user.window.statusBar()
        tap(user.page.offer.accept)
        wait_for_status(user, "Downloading maker/net 1.0 MB/3.1 MB")
        if "pause" in ending:
            user.click(status.pause)
        if "cancel" in ending:
            tap(status.cancel)
            user.wait(lambda: not user.session.contents.takes_words)
            assert list(model_cache().glob("download*")) == []
            user.wait(lambda: not status.cancel.isVisible())
        else:
            hub.second_half.set()
            tap(status.pause)
            user.wait(lambda: user.session.contents.info.deep == (8, 8))
            assert hub.starts[0] == 0 < hub.starts[1]
        assert user.message == ""
        user.window.close()


def test_new_words_count_again_after_a_preset(small_deep, make_window, library):
    with Library.open(library) as opened:
        opened.index(deep=True)
    user = make_window("--library", library)
    type_words(user, "orangered")
    user.wait()
    assert "sunset" in names(user.hits())[0]
    user.choose("Presets", "Balanced")
    type_words(user, "blue")
    user.wait()
    assert "ocean" in names(user.hits())[0]


def test_a_picture_for_one_view_weighs_the_same_in_terminal_and_window(
    user, cli, library, query, samples, tmp_path
):
    other = sorted(samples.iterdir())[0]
    copy = shutil.copytree(library, tmp_path / "copy")
    found = cli("search", query, "--for", f"edges={other}", "--json", "--library", copy)
    weights = json.loads(found.out)["weights"]
    user.session.search.ask_view("edges", Example(other))
    user.wait()
    assert user.session.mix.shares(weights) == pytest.approx(weights)
    assert weights["edges"] == pytest.approx(0.5)
