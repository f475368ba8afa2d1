"""Every way to make a query."""

import base64

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QMenu, QMessageBox

from support.user import LEFT, NO_KEY, names
from whyalike.engine import Example
from whyalike.gui.panels.tile_painter import Spot


def asked(user):
    return user.window.windowTitle().split(" — ")[0]


def test_click_double_click_and_dialog_pick_a_query_and_history_returns(
    make_window, library, query
):
    user = make_window("--library", library)
    collection = user.page.collection
    assert len(collection.tiles) == 27 and collection.width() > 900
    (first,) = names([collection.tiles[3].item])
    user.click_tile(collection, 3)
    assert asked(user) == first and collection.width() < 300

    grid, (second,) = user.lane("edges").grid, names(user.hits("edges")[:1])
    user.click_tile(grid, 0)
    QTest.mouseDClick(grid.viewport(), LEFT, NO_KEY, grid.square(0).center())
    user.wait()
    assert asked(user) == second

    user.press(Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert asked(user) == first
    user.choose("Forward")
    assert asked(user) == second
    user.choose("Search by a picture…")
    user.pick_file(query)
    assert asked(user) == query.name
    assert not user.window.menus.actions["Forward"].isEnabled()
    user.choose("Browse the collection")
    assert user.window.windowTitle() == "Samples — whyalike"


def test_picture_data_from_a_browser_or_the_clipboard_works_as_a_file_does(user, samples):
    first, second, third = sorted(samples.iterdir())[:3]
    from_browser = QMimeData()
    from_browser.setUrls([QUrl("https://pictures.invalid/a.jpg")])
    from_browser.setData("image/jpeg", first.read_bytes())
    assert user.let_go_of(from_browser) == Qt.DropAction.CopyAction
    user.wait()
    assert asked(user) == "Pasted picture" and names(user.hits())[0] == first.name

    inline = QMimeData()
    inline.setUrls(
        [QUrl(f"data:image/jpeg;base64,{base64.b64encode(second.read_bytes()).decode()}")]
    )
    user.drop(inline)
    assert names(user.hits())[0] == second.name

    QApplication.clipboard().setImage(QImage(str(third)))
    user.press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert names(user.hits())[0] == third.name


def test_bad_input_is_named_and_leaves_the_results_in_place(user, tmp_path, query):
    before = user.hits()
    (tmp_path / "notes.jpg").write_text("not a picture")
    link = QMimeData()
    link.setUrls([QUrl("https://pictures.invalid/a.jpg")])
    search = user.session.search
    for mistake, cause in [
        (lambda: user.drop(tmp_path / "notes.jpg"), "notes.jpg"),
        (lambda: user.drop(tmp_path / "gone.jpg"), "gone.jpg"),
        (lambda: user.drop(tmp_path / "no such folder"), "no such folder"),
        (lambda: user.drop(link), "fetches nothing"),
        (lambda: user.choose("Paste a picture"), "no picture"),
        (lambda: search.edit_main(region=(5000, 0, 10, 10)), "outside"),
        (lambda: search.edit(palette=["blurple"]), "not a colour"),
        (lambda: search.edit(text="a star"), "deep pass"),
        (lambda: user.session.search.ask_view("smell", Example(query)), "Unknown view"),
    ]:
        mistake()
        user.wait()
        assert cause in user.message
        assert user.hits() == before and asked(user) == query.name
    assert not search.can_step(1)


def test_a_region_is_dragged_out_or_keyed_in_and_a_click_clears_it(user, samples, tmp_path):
    left, right = sorted(samples.iterdir())[0], sorted(samples.iterdir())[-1]
    pair = Image.new("RGB", (1600, 600))
    pair.paste(Image.open(left).resize((800, 600)), (0, 0))
    pair.paste(Image.open(right).resize((800, 600)), (800, 0))
    pair.save(tmp_path / "pair.jpg")
    user.drop(tmp_path / "pair.jpg")
    picture = user.page.query.picture
    frame = picture.picture_rect()

    def region():
        return user.session.search.query.like[0].region

    user.drag(picture, QPoint(frame.center().x(), 0), picture.rect().bottomRight() * 2)
    assert region() == pytest.approx((800, 0, 800, 600), abs=16)
    assert names(user.hits())[0] == right.name
    user.click(picture)
    assert region() is None
    picture.setFocus()
    user.press(Qt.Key.Key_Left)
    user.press(Qt.Key.Key_Return)
    assert region()[0] < 400 and region()[2:] == pytest.approx((800, 300), abs=16)


def test_plus_and_minus_make_chips_and_a_click_removes_one(user):
    grid, chips = user.lane("colour").grid, user.page.query.chips
    liked = user.hits("colour")[0]
    user.click_tile(grid, 0, Spot.MORE)
    disliked = user.hits("colour")[1]
    user.click_tile(grid, 1)
    user.press(Qt.Key.Key_Minus)
    query = user.session.search.query
    assert (query.like[1].path, query.unlike[0].path) == (liked.path, disliked.path)
    assert chips.count() == 2 and "Less like" in chips.item(1).toolTip()
    user.click(chips.viewport(), chips.visualItemRect(chips.item(0)).center())
    assert chips.count() == 1 and len(user.session.search.query.like) == 1


def test_a_picture_dropped_on_a_header_is_for_that_view_alone(user, samples, query):
    other = next(path for path in sorted(samples.iterdir()) if "ocean" not in path.name)
    palette = other.stem.split("-")[2]
    header, edges = user.lane("colour").header, names(user.hits("edges"))
    weight = header.slider.value()
    user.drop(other, onto=header)
    assert asked(user) == query.name
    assert palette in names(user.hits("colour"))[0] and palette in names(user.hits())[0]
    assert names(user.hits("edges")) == [name for name in edges if name != other.name]
    assert header.slider.value() > weight
    user.click(header.release)
    assert "ocean" in names(user.hits("colour"))[0] and header.slider.value() == weight

    user.click_tile(user.lane().grid, 0)
    chosen = user.hits()[0].path
    user.choose("Use for one view", "Edges")
    assert user.session.search.query.for_view["edges"].path == chosen


def test_the_querys_palette_can_be_edited_or_a_new_one_picked(user):
    bar = user.page.query.palette_bar
    taken = bar.colours
    assert len(taken) == 2  # A dark blue and a light one.
    change, *_ = bar.swatches[0].menu().actions()
    change.trigger()
    user.dialog(QColorDialog).setCurrentColor(QColor("#b02020"))
    user.dialog(QColorDialog).accept()
    user.wait()
    assert user.session.search.query.palette == ("#b02020", *taken[1:])
    *_, remove = bar.swatches[0].menu().actions()
    remove.trigger()
    user.wait()
    assert user.session.search.query.palette == taken[1:]

    user.choose("Browse the collection")
    user.choose("Search by colour…")
    choices = {action.text(): action for action in user.dialog(QMenu).actions()}
    user.dialog(QMenu).hide()
    choices["Blue"].trigger()
    for _ in range(4):
        choices["Another colour…"].trigger()
        user.dialog(QColorDialog).setCurrentColor(QColor(taken[0]))
        user.dialog(QColorDialog).accept()
        user.wait()
    assert asked(user) == "Palette" and not bar.add.isEnabled()
    assert "ocean" in names(user.hits())[0]
    assert user.hits("edges") == [] and "asks nothing" in user.lane("edges").note.text()
    assert user.lane("edges").width() < user.lane("colour").width() / 2
    assert not user.lane("edges").header.slider.isEnabled()


def test_words_are_offered_with_their_cost_and_a_failed_download_is_named(
    user, monkeypatch, tmp_path
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    user.click(user.page.toolbar.offer)
    offer = user.dialog(QMessageBox).informativeText()
    assert "1.5 GB" in offer and "in the background" in offer
    user.agree("Look deeper")
    assert "siglip" in user.message.lower()
    assert len(user.hits()) > 0 and not user.lane("text").isVisible()
