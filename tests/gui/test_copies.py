"""Choosing what to keep, and moving the rest to the desktop's trash."""

import os
import shutil

import pytest
from PIL import Image
from PySide6.QtWidgets import QMessageBox

from support.copies import halved, outline, photo
from support.user import names
from whyalike.gui.state.wording import file_size

FOUND = [["original.jpg", "-same.jpg", "-small.jpg", "grey.jpg"]]


@pytest.fixture
def photos(tmp_path):
    photos = tmp_path / "photos"
    (photos / "backup").mkdir(parents=True)
    photo().save(photos / "original.jpg", quality=92)
    shutil.copy(photos / "original.jpg", photos / "backup" / "same.jpg")
    halved(Image.open(photos / "original.jpg")).save(photos / "small.jpg")
    Image.open(photos / "original.jpg").convert("L").save(photos / "grey.jpg")
    return photos


@pytest.fixture
def user(make_window, photos, tmp_path):
    user = make_window("--library", tmp_path / "library", photos)
    user.choose("Find copies")
    assert shown(user) == FOUND
    return user


def shown(user):
    return outline(user.session.copies.groups)


def select(user, name):
    grid = user.page.copies.grid
    places = [place for place in range(len(grid.tiles)) if grid.tiles[place]]
    user.click_tile(grid, places[names(grid.tiles[place].item for place in places).index(name)])


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*.jpg"))


def test_choices_show_at_once_and_are_remembered(user, make_window, tmp_path):
    select(user, "same.jpg")
    user.choose("Prefer this file’s folder")
    assert shown(user) == [["same.jpg", "-original.jpg", "-small.jpg", "grey.jpg"]]
    select(user, "small.jpg")
    user.choose("Keep this file")
    select(user, "grey.jpg")
    user.choose("Not copies")
    chosen = [["same.jpg", "-original.jpg", "small.jpg"]]
    assert shown(user) == chosen

    user.window.close()
    user = make_window("--library", tmp_path / "library")
    user.choose("Find copies")
    assert shown(user) == chosen
    user.choose("Forget these choices")
    assert shown(user) == FOUND


def test_spares_go_to_the_trash_when_asked_and_undo_overwrites_nothing(user, photos, tmp_path):
    everything, trash = files_in(photos), tmp_path / "data" / "Trash"
    size = sum(os.path.getsize(photos / name) for name in ("backup/same.jpg", "small.jpg"))
    user.click(user.page.copies.trash)
    question = f"Move 2 spare files ({file_size(size)}) to the trash?"
    assert user.dialog(QMessageBox).text() == question
    user.agree("Cancel")
    assert files_in(photos) == everything

    user.click(user.page.copies.trash)
    user.agree("Move to the trash")
    assert files_in(trash / "files") == ["same.jpg", "small.jpg"]
    assert files_in(photos) == ["grey.jpg", "original.jpg"]
    assert shown(user) == [["original.jpg", "grey.jpg"]]

    photo(1).save(photos / "small.jpg")
    newcomer = (photos / "small.jpg").read_bytes()
    user.click(user.page.copies.undo)
    assert (photos / "small.jpg").read_bytes() == newcomer
    assert files_in(trash / "files") == ["small.jpg"]
    assert os.listdir(trash / "info") == ["small.jpg.trashinfo"]
    assert shown(user) == [["original.jpg", "-same.jpg", "grey.jpg"]]


def test_without_a_trash_nothing_is_moved(user, photos, tmp_path):
    everything = files_in(photos)
    (tmp_path / "data").mkdir(exist_ok=True)
    (tmp_path / "data" / "Trash").touch()  # A file, where the trash's folder would be made.
    user.click(user.page.copies.trash)
    user.agree("Move to the trash")
    assert files_in(photos) == everything
    assert "Nothing was moved" in user.message and "no trash" in user.message
