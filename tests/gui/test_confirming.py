"""The same place leads the fused lane under its heading, and nothing moves under the pointer."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from support.places import write_places
from support.user import names
from whyalike.engine import Example, Library

SAME = {"same-closer.jpg", "same-at-dusk.jpg"}
HEADINGS = {0: "Same place or object", 2: "Alike"}


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    photos = write_places(tmp_path_factory.mktemp("places") / "photos")
    with Library.open(photos.with_name("library")) as library:
        library.index(photos)
    return photos


@pytest.fixture
def user(make_window, photos):
    return make_window("--library", photos.with_name("library"), "--query", photos / "query.jpg")


def test_the_heading_stands_while_content_leads(user):
    grid, slider = user.lane().grid, user.lane("colour").header.slider
    assert (set(names(user.hits()[:2])), grid.headings) == (SAME, HEADINGS)
    assert user.lane("rgb").grid.headings == {}
    user.click_tile(grid, 0)
    user.press(Qt.Key.Key_Down)
    assert grid.selection.place == 2
    for value, headings in ((100, {}), (-20, {}), (20, HEADINGS)):
        slider.setValue(value)
        user.wait()
        assert grid.headings == headings


def test_nothing_moves_until_the_pointer_has_left(user, photos):
    grid = user.lane().grid
    user.move(grid.viewport(), grid.square(0).center())
    user.session.ask_like(Example(photos / "same-closer.jpg"))
    user.wait()
    distances = [hit.distance for hit in user.hits()]
    assert (grid.headings, distances) == ({}, sorted(distances))
    marked = [tile.item for tile in grid.tiles if tile.is_marked_same]
    assert set(names(marked)) == {"query.jpg", "same-at-dusk.jpg"}
    QApplication.sendEvent(grid.viewport(), QEvent(QEvent.Type.Leave))
    user.wait()
    assert (grid.headings, names(user.hits()[:2])) == (HEADINGS, names(marked))


def test_the_switch_thins_out_repeats(user, photos):
    with Library.open(photos.with_name("library")) as engine:
        varied = engine.search(photos / "query.jpg").varied().lane("colour", 48)
    before = user.hits("colour")
    user.choose("Varied results")
    assert user.hits("colour") == varied[1:] != before
