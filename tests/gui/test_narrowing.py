"""Filters, stacks, copies and videos, in one library that has some of each."""

import datetime
import os
import shutil

import pytest
from PIL import Image
from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QFileDialog

from support.clips import panning, write_clip
from support.user import names
from whyalike.engine import Library
from whyalike.gui.panels.dialogs.dates import DatesDialog
from whyalike.gui.panels.dialogs.why_alike import WhyAlike
from whyalike.gui.panels.tile_painter import Spot


@pytest.fixture(scope="module")
def album(samples, tmp_path_factory):
    root = tmp_path_factory.mktemp("album")
    pictures = sorted(samples.iterdir())[::4]
    for name in ("old", "new", "clips"):
        (root / name).mkdir()
    long_ago = datetime.datetime(2011, 6, 15, 12).timestamp()
    for number, picture in enumerate(pictures[:3]):
        os.utime(shutil.copy(picture, root / "old" / f"old{number}.jpg"), (long_ago, long_ago))
    shutil.copy(pictures[3], root / "new" / "full.jpg")
    Image.open(pictures[3]).resize((288, 288)).save(root / "new" / "small.jpg")
    write_clip(root / "clips" / "tour.mp4", panning([pictures[4], pictures[0]], size=(256, 192)))
    write_clip(root / "clips" / "again.mp4", panning([pictures[4]], size=(160, 120)))
    with Library.open(root / ".library") as library:
        library.index(root, workers=1)
    return root


@pytest.fixture
def user(make_window, album):
    return make_window("--library", album / ".library", "--query", album / "old" / "old0.jpg")


def everything(user):
    return sorted(names(user.session.lanes.lane("").hits))


def test_filters_narrow_the_lanes_and_the_collection(user, album):
    user.choose("Folder", "Another folder…")
    user.pick_file(album / "new")
    assert everything(user) == ["full.jpg", "small.jpg"] and len(user.page.collection.tiles) == 2
    assert user.page.toolbar.filters["Folder"].text() == "new"
    user.click(user.page.toolbar.unfilter)

    user.choose("Date", "Other dates…")
    dialog = user.dialog(DatesDialog)
    dialog.first.day.setDate(QDate(2011, 6, 15))
    dialog.last.day.setDate(QDate(2011, 6, 15))
    user.click(dialog.apply)
    assert everything(user) == ["old1.jpg", "old2.jpg"]
    user.choose("Folder", "Hide the query’s own folder")
    assert everything(user) == [] and user.lane().note.text() == "Nothing to show"
    user.choose("Date", "Any time")
    user.choose("Kind", "Videos only")
    assert everything(user) == ["again.mp4", "tour.mp4"]


def test_copies_fold_into_a_stack_that_opens(user):
    grid = user.lane().grid
    copies = {"full.jpg", "small.jpg"}
    (place,) = [place for place, name in enumerate(names(user.hits())) if name in copies]
    user.click_tile(grid, place, Spot.STACK)
    assert set(names(user.hits())[place : place + 2]) == copies
    user.click_tile(grid, place + 1)
    user.press(Qt.Key.Key_S)
    assert len(copies & set(names(user.hits()))) == 1


def test_an_export_takes_the_selection_or_else_what_the_lane_shows(user, tmp_path):
    def copied(folder, count):
        (tmp_path / folder).mkdir()
        user.choose("Copy lane’s files to a folder…")
        assert user.dialog(QFileDialog).windowTitle() == f"Copy {count} to a folder"
        user.pick_file(tmp_path / folder)
        return sorted(os.listdir(tmp_path / folder))

    grid = user.lane().grid
    assert len(everything(user)) == 6
    assert copied("closed", "5 files") == sorted(names(user.hits()))
    (place,) = [place for place, tile in enumerate(grid.tiles) if tile.stacked]
    user.click_tile(grid, place, Spot.STACK)
    assert copied("open", "6 files") == everything(user)
    user.click_tile(grid, place, Spot.STACK)
    user.click_tile(grid, place)
    assert copied("one", "1 file") == names([user.hits()[place]])
    for form in ("CSV", "contact sheet"):
        user.choose(f"Export lane as {form}…")
        assert user.dialog(QFileDialog).windowTitle().startswith("Export 1 result as")
        user.dialog(QFileDialog).reject()


def test_copies_are_grouped_with_the_best_marked_and_nothing_is_deleted(user, album):
    user.choose("Find copies")
    grid = user.page.copies.grid
    assert names(tile.item for tile in grid.tiles) == ["full.jpg", "small.jpg"]
    assert [tile.is_best_copy for tile in grid.tiles] == [True, False]
    assert user.page.copies.summary.text().startswith("1 group of copies · 1 spare file")
    grid.select_spares()
    assert names(user.window.items) == ["small.jpg"]
    user.click_tile(grid, 1)
    user.choose("Why alike?")
    preview = user.dialog(WhyAlike)
    assert (preview.query.name.text(), preview.found.name.text()) == ("full.jpg", "small.jpg")
    assert len(os.listdir(album / "new")) == 2


def test_the_list_of_copies_shrinks_as_the_user_deletes_them(make_window, query, tmp_path):
    (tmp_path / "photos").mkdir()
    paths = [shutil.copy(query, tmp_path / "photos" / f"{name}.jpg") for name in "abc"]
    user = make_window(tmp_path / "photos")
    user.choose("Find copies")
    assert len(user.page.copies.grid.tiles) == 3
    os.remove(paths[0])
    user.wait(lambda: len(user.page.copies.grid.tiles) == 2)
    assert user.page.copies.grid.tiles[0].is_best_copy


def test_a_still_finds_its_moment_and_a_query_video_is_stepped_through(user, album):
    grid, place = user.lane().grid, names(user.hits()).index("tour.mp4")
    assert user.hits()[place].seconds >= 2
    user.click_tile(grid, place)
    user.choose("Why alike?")
    assert "video, at 0:0" in user.dialog(WhyAlike).found.facts.text()
    user.press(Qt.Key.Key_Escape)

    user.drop(album / "clips" / "tour.mp4")
    assert all(hit.votes is not None for hit in user.hits())
    stepper, picture = user.page.query.stepper, user.page.query.picture
    stepper.slider.setValue(5)
    user.wait()
    early = picture.pixels
    stepper.slider.setValue(30)
    user.wait()
    assert abs(picture.pixels.astype(int) - early).mean() > 10
    user.click(stepper.frame)
    assert user.window.windowTitle().startswith("tour.mp4 at 0:03")
    assert names(user.hits())[0] == "old0.jpg"
    user.click(stepper.whole)
    assert user.hits()[0].votes


def test_a_lane_says_when_nothing_is_really_close(user, tmp_path):
    Image.new("RGB", (64, 64), "#00ff00").save(tmp_path / "green.png")
    user.drop(tmp_path / "green.png")
    assert user.lane("colour").note.text() == "Nothing really close" and user.hits("colour")
