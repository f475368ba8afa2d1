"""Lanes, sliders and presets."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from support.user import LEFT, NO_KEY, names
from whyalike.engine import Filter, Library
from whyalike.gui.panels.dialogs.why_alike import WhyAlike
from whyalike.gui.panels.theme import accent
from whyalike.gui.state import lanes


def test_five_lanes_show_the_engines_ranking_without_the_query(user, library, query):
    user.choose("Stack bursts and copies")
    with Library.open(library) as engine:
        ranking = engine.search(query, Filter(not_files=[query]))
        assert user.hits() == ranking.fused(top=100, confirm=True)
        for view in engine.views:
            assert user.hits(view) == ranking.lane(view, 100)
            shown = user.lane(view).header.rendering.pixels
            assert (shown == engine.preview(query, 360).renderings[view]).all()
    assert len(user.page.lanes.lanes) == 5
    assert len(user.hits()) == 26 and query.name not in names(user.hits())
    assert user.window.windowTitle() == "star-stripes-ocean.jpg — Samples — whyalike"


def test_the_fused_lane_reorders_while_a_slider_is_held_and_zero_has_a_notch(user):
    slider, before = user.lane("colour").header.slider, user.hits()

    def slide(value, off_by=0):
        user.move(slider, QPoint(round(slider.x_of(value)) + off_by, 5), LEFT)
        user.wait()

    QTest.mousePress(slider, LEFT, NO_KEY, slider.rect().center())
    slide(100)
    assert slider.isSliderDown() and names(user.hits()) != names(before)
    assert "ocean" in names(user.hits())[0]
    slide(-100)
    assert "ocean" not in names(user.hits())[0]
    assert user.lane("colour").header.share.text().startswith("−")
    assert user.lane().header.presets.currentIndex() == -1
    slide(0, off_by=2)
    assert slider.value() == 0


def test_all_zero_weights_are_named_and_the_results_stay(user):
    for view in ("colour", "intensity", "edges"):
        user.lane(view).header.slider.setValue(0)
    user.wait()
    before = user.hits()
    user.lane("rgb").header.slider.setValue(0)
    user.wait()
    assert "All weights are zero" in user.lane().note.text()
    assert user.hits() == before


def test_hovering_marks_a_picture_in_every_lane(user):
    fused, colour = user.lane().grid, user.lane("colour").grid
    path = user.hits("colour")[0].path
    place = [hit.path for hit in user.hits()].index(path)
    fused.scroll_to(place)
    user.wait()
    edge = fused.square(place).center() - QPoint(fused.square(place).width() // 2 + 2, 0)
    before = fused.viewport().grab().toImage().pixelColor(edge)
    user.move(colour.viewport(), colour.square(0).center())
    assert fused.viewport().grab().toImage().pixelColor(edge) != before
    tip = colour.tooltip_at(colour.square(0).center())
    assert all(label in tip for label in user.session.contents.labels.values())


def test_a_lane_grows_as_it_is_scrolled(make_window, library, query, monkeypatch):
    monkeypatch.setattr(lanes, "PAGE", 4)
    user = make_window("--library", library, "--query", query)
    grid = user.lane().grid
    assert len(user.hits()) < 26
    bar = grid.verticalScrollBar()
    user.wait(lambda: bar.setValue(bar.maximum()) or len(user.session.lanes.lane("").hits) == 26)
    assert bar.value() > 0


def test_presets_are_chosen_saved_and_deleted(user, library):
    presets = user.lane().header.presets
    assert presets.currentText() == "Balanced"
    user.choose("Presets", "Same thing in another colour")
    assert user.lane("colour").header.slider.value() < 0
    assert presets.currentText() == "Same thing in another colour"

    user.lane("edges").header.slider.setValue(90)
    user.choose("Save as a preset…")
    user.dialog(QInputDialog).setTextValue("<b>Mine & yours")
    user.dialog(QInputDialog).accept()
    user.wait()
    assert presets.currentText() == "<b>Mine & yours"
    user.choose("Make these the default")
    presets.activated.emit(presets.findText("Same colours"))
    assert user.lane("edges").header.slider.value() < 30
    user.choose("Reset to the library’s default")
    assert presets.currentText() == "<b>Mine & yours"
    user.choose("Delete a preset", "<b>Mine && yours")
    assert presets.findText("<b>Mine & yours") == -1


def test_space_shows_why_a_result_is_alike_and_arrows_step_on(user):
    user.click_tile(user.lane().grid, 0)
    user.press(Qt.Key.Key_Space)
    preview = user.dialog(WhyAlike)
    first, second = user.hits()[:2]
    for view, card in preview.cards.items():
        assert f"{first.distances[view]:.2f}" in card.toolTip()
        assert card.query.pixels is not None and card.result.pixels is not None
    shown = preview.found.picture.pixels
    user.press(Qt.Key.Key_Right)
    assert [preview.found.name.text()] == names([second])
    assert (preview.found.picture.pixels != shown).any()
    closed = []
    preview.finished.connect(closed.append)
    user.press(Qt.Key.Key_Space)
    assert closed


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_bars_take_their_views_colour_and_height(user, theme):
    user.choose("Theme", theme)
    grid, views = user.lane().grid, user.session.contents.labels
    image, square = grid.viewport().grab().toImage(), grid.square(0)
    assert (image.pixelColor(1, 1).lightness() < 128) == (theme == "Dark")
    lines = [
        [image.pixelColor(x, square.bottom() + 1 + y) for x in range(square.left(), square.right())]
        for y in range(grid.footer)
    ]
    for view, closeness in user.hits()[0].closeness.items():
        height = sum(accent(view, views) in line for line in lines)
        assert height == pytest.approx(12 * closeness, abs=0.5)
