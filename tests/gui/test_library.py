"""Opening libraries, indexing, and folders that change."""

import os
import shutil
import stat

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from support.user import names, wait_until
from whyalike.engine import Library
from whyalike.engine.samples import write_samples
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.writer import open_writer
from whyalike.gui.panels.dialogs.contents import FoldersDialog, SkippedDialog


def copy_some(samples, folder, count=3):
    folder.mkdir()
    return [shutil.copy(path, folder) for path in sorted(samples.iterdir())[:count]]


def test_the_empty_window_offers_the_samples_and_keeps_real_folders_out_of_them(
    make_window, monkeypatch, samples, tmp_path
):
    monkeypatch.setattr(
        "whyalike.engine.samples.demo.write_samples", lambda folder: write_samples(folder, 8)
    )
    user = make_window()
    assert "Drop a folder" in user.window.welcome.advice.text()
    user.drop(next(samples.iterdir()))
    assert "empty" in user.message
    user.click(user.window.welcome.samples)
    assert user.window.windowTitle() == "star-stripes-ocean.jpg — Samples — whyalike"
    assert user.window.status.summary.text() == "8 pictures"

    (tmp_path / "holiday").mkdir()
    user.drop(tmp_path / "holiday")
    assert user.window.windowTitle() == "Pictures — whyalike"
    assert [folder.path for folder in user.session.contents.info.folders] == [
        str(tmp_path / "holiday")
    ]


def test_indexing_pauses_while_search_goes_on_and_closing_keeps_the_rest(
    user, make_window, samples, tmp_path, library
):
    write_samples(tmp_path / "more", 36)
    status = user.window.status
    user.let_go_of(tmp_path / "more")
    user.click(status.pause)
    assert status.activity.text() == "Indexing is paused" and status.pause.text() == "Resume"
    (wanted,) = names([user.page.collection.tiles[0].item])
    user.click_tile(user.page.collection, 0)
    assert user.window.windowTitle().startswith(wanted)
    user.window.close()

    user = make_window()
    assert user.window.status.summary.text() == "63 pictures"
    assert not user.window.status.pause.isVisible()


def test_a_pause_outlasts_the_users_other_tasks(user, samples, tmp_path):
    status, more, few = user.window.status, tmp_path / "more", tmp_path / "few"
    write_samples(more, 12)
    copy_some(samples, few)

    def folders():
        return {folder.path for folder in user.session.contents.info.folders}

    user.let_go_of(more)
    user.click(status.pause)
    user.drop(few)
    user.wait(lambda: folders() == {str(samples), str(more), str(few)})
    assert status.activity.text() == "Indexing is paused"

    user.choose("Folders…")
    dialog = user.dialog(FoldersDialog)
    dialog.table.setCurrentItem(dialog.table.findItems(str(few), Qt.MatchFlag.MatchExactly, 1)[0])
    user.click(dialog.forget)
    user.agree("Forget")
    user.wait(lambda: str(few) not in folders())
    dialog.accept()
    assert status.activity.text() == "Indexing is paused" and status.summary.text() == "27 pictures"
    user.click(status.pause)
    assert status.summary.text() == "39 pictures"


def test_changes_are_noticed_and_skipped_files_are_listed_and_retried(
    make_window, samples, tmp_path, query
):
    folder = tmp_path / "shoot"
    first, *_ = copy_some(samples, folder)
    (folder / "broken.jpg").write_text("no picture")
    user = make_window()
    user.click(user.window.welcome.add_folder)
    user.pick_file(folder)
    user.drop(first)
    shutil.copy(query, folder / "new.jpg")
    user.wait(lambda: "new.jpg" in names(user.hits()))

    assert user.window.status.skipped.text() == "1 skipped"
    user.click(user.window.status.skipped)
    dialog = user.dialog(SkippedDialog)
    path, reason = (dialog.files.index(0, column).data() for column in range(2))
    assert path == str(folder / "broken.jpg") and reason
    shutil.copy(query, folder / "broken.jpg")
    user.click(dialog.retry)
    assert dialog.files.rowCount() == 0 and not user.window.status.skipped.isVisible()


def test_watching_starts_again_after_a_failure(
    make_window, samples, tmp_path, query, monkeypatch, caplog
):
    watch, failures = Library.watch, [RuntimeError("the watch broke")]

    def fail_once(library, stop):
        if failures:
            raise failures.pop()
        return watch(library, stop)

    monkeypatch.setattr(Library, "watch", fail_once)
    copy_some(samples, tmp_path / "shoot")
    user = make_window(tmp_path / "shoot")
    # The first may be found by the look that follows the failure; the second needs a watch.
    for count in (4, 5):
        shutil.copy(query, tmp_path / "shoot" / f"new{count}.jpg")
        user.wait(lambda count=count: user.window.status.summary.text() == f"{count} pictures")
    assert "the watch broke" in caplog.text and user.message == ""


def test_an_offline_folder_is_marked_searched_moved_and_forgotten(
    make_window, samples, tmp_path, opened
):
    copy_some(samples, tmp_path / "drive")
    user = make_window(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "elsewhere")
    status, collection = user.window.status, user.page.collection
    user.wait(lambda: status.offline.isVisible() and not collection.tiles[0].item.online)
    user.click_tile(collection, 0)
    grid = user.lane().grid
    assert len(user.hits()) == 2 and "offline" in grid.tooltip_at(grid.square(0).center())
    assert user.page.query.picture.pixels is not None
    user.click_tile(grid, 0)
    user.choose("Open")
    assert "is offline" in user.message and opened == []

    user.click(status.offline)
    dialog = user.dialog(FoldersDialog)
    user.click(dialog.relocate)
    user.pick_file(tmp_path / "elsewhere")
    assert dialog.table.topLevelItem(0).text(0) == "Online" and not status.offline.isVisible()
    user.click(dialog.forget)
    user.agree("Forget")
    assert user.window.welcome.isVisible() and len(os.listdir(tmp_path / "elsewhere")) == 3


def test_files_that_vanish_together_are_offline_until_one_click(make_window, samples, tmp_path):
    folder = tmp_path / "drive"
    *_, last = copy_some(samples, folder, 4)
    user = make_window(folder)
    status, collection = user.window.status, user.page.collection
    (tmp_path / "other").mkdir()
    shutil.copy(sorted(samples.iterdir())[-1], tmp_path / "other" / os.path.basename(last))
    folder.rename(tmp_path / "away")
    (tmp_path / "other").rename(folder)
    user.wait(lambda: status.summary.text() == "5 pictures" and len(collection.tiles) == 5)
    assert "4 files vanished" in user.message and status.offline.isVisible()

    items = [tile.item for tile in collection.tiles]
    (away,) = [n for n, item in enumerate(items) if item.path == last and not item.online]
    user.click_tile(collection, away)
    assert {hit.row for hit in user.hits()} == {item.row for item in items} - {items[away].row}
    assert all(hit.distance > 0 for hit in user.hits())

    user.click(status.offline)
    dialog = user.dialog(FoldersDialog)
    assert dialog.table.topLevelItem(0).text(0) == "4 files vanished"
    user.click(dialog.gone)
    user.wait(lambda: status.summary.text() == "1 picture")
    assert not dialog.gone.isVisible() and not status.offline.isVisible()


def test_a_busy_library_is_searched_and_caught_up_later(make_window, library, query, tmp_path):
    with open_writer(Catalogue(library)):
        user = make_window("--library", library, "--query", query)
        assert user.hits() and user.message == ""
        assert str(os.getpid()) in user.window.status.activity.text()
        user.drop(tmp_path)
        assert str(os.getpid()) in user.message
    user.choose("Look for changes")
    assert user.window.status.activity.text() == ""


def test_a_read_only_library_is_searched(make_window, library, query):
    for path in (library, *library.rglob("*")):
        path.chmod(path.stat().st_mode & ~stat.S_IWUSR)
    if os.access(library, os.W_OK):
        pytest.skip("Permissions do not bind this user.")
    user = make_window("--library", library, "--query", query)
    assert user.hits() and user.message == ""


def test_libraries_are_created_reopened_and_refused(user, library, samples, tmp_path):
    user.choose("Open library…")
    user.pick_file(samples)
    assert str(samples) in user.message and user.hits()
    user.choose("New library…")
    user.pick_file(tmp_path / "Work & play")
    assert user.window.windowTitle() == "Work & play — whyalike"
    assert next(iter(user.rows("Recent libraries"))).endswith("Work && play.whyalike")
    user.choose("Recent libraries", str(library))
    assert user.window.status.summary.text() == "27 pictures"


def test_lanes_follow_the_librarys_views_and_six_fit_a_small_screen(
    make_window, library, query, samples
):
    user = make_window("--library", library, "--query", query)
    with Library.open(library) as other:
        other.add_view("crcb")
        other.add_view("mobile", "timm:mobilenetv4_conv_small.e2400_r224_in1k")
        other.index()
    user.wait(lambda: "mobile" in user.page.lanes.lanes and user.hits("mobile"))
    assert user.lane("crcb").header.slider.value() == 0
    assert user.window.size().toTuple() == (1280, 720)
    assert user.page.lanes.horizontalScrollBar().maximum() == 0
    user.choose("Lanes", "Edges")
    assert not user.lane("edges").isVisible()
    user.click(user.lane().header.widen)
    assert user.lane().width() > 1000
    user.choose("Fused lane only")

    with Library.open(library) as other:
        other.forget_view("rgb", "colour", "intensity", "edges")
    user.wait(lambda: len(user.page.lanes.lanes) == 3 and len(user.hits()[0].distances) == 2)
    assert not user.page.query.palette_bar.isVisible()
    assert user.lane().note.text() == ""


def test_an_unexpected_failure_gets_one_dialog_and_a_log_entry(
    user, make_window, monkeypatch, caplog
):
    monkeypatch.setattr(Library, "duplicates", lambda self, progress: 1 / 0)
    user.choose("Find copies")
    user.choose("Find copies")
    wait_until(lambda: len(make_window.faults) == 2)
    assert "division by zero" in user.dialog(QMessageBox).text()
    assert "ZeroDivisionError" in caplog.text
    make_window.faults.clear()
