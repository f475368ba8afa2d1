"""The reasons for a result, and looking inside pictures."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QApplication

from support.copies import photo
from support.pasting import logo, overlap, paste
from support.user import names
from whyalike.engine import Library, verdict
from whyalike.gui.panels.dialogs.why_alike import WhyAlike


def open_reasons(user, view):
    user.click_tile(user.lane(view).grid, 0)
    user.choose("Why alike?")
    return user.dialog(WhyAlike)


def test_the_reasons_follow_the_arrow_keys_and_agree_with_the_bars(user, library, query):
    dialog = open_reasons(user, "edges")
    user.press(Qt.Key.Key_Right)
    hit = user.hits("edges")[1]
    with Library.open(library) as engine:
        why = engine.explain(query, hit.path)
    assert (dialog.sentence.text(), dialog.view) == (why.sentence, "edges")
    assert np.array_equal(dialog.found.picture.overlay, why.overlays("edges")[1])
    for view, card in dialog.cards.items():
        assert card.verdict.text().lower() == verdict(hit.closeness[view])
    user.press(Qt.Key.Key_3)
    assert np.array_equal(dialog.query.picture.overlay, why.overlays("intensity")[0])
    user.click(dialog.cards["intensity"])
    assert dialog.query.picture.overlay is None
    dialog.accept()


def test_pointing_shows_like_places_and_where_a_colour_lies(user):
    dialog = open_reasons(user, "rgb")
    ours, theirs = dialog.query.picture, dialog.found.picture
    resting = theirs.grab().toImage()
    user.move(ours, ours.picture_rect().center() - QPoint(40, 40))
    assert theirs.grab().toImage() != resting
    QApplication.sendEvent(ours, QEvent(QEvent.Type.Leave))
    assert theirs.grab().toImage() == resting
    palette = dialog.query.colours
    widest = int(np.argmax([swatch.width() for swatch in palette.swatches()]))
    user.move(palette, palette.swatches()[widest].center().toPoint())
    assert np.array_equal(theirs.overlay, dialog.why.where_colour(widest)[1])
    dialog.accept()


def test_the_switch_finds_a_dropped_picture_inside_others(make_window, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for seed in range(4):
        picture = photo(seed)
        box = paste(picture, logo(), 150, np.random.default_rng(0)) if seed == 3 else None
        picture.save(photos / f"{seed}.jpg")
    logo().save(tmp_path / "logo.png")
    user = make_window(photos)
    user.drop(tmp_path / "logo.png")
    switch, grid = user.page.query.inside, user.lane().grid
    user.click(switch, QPoint(8, switch.height() // 2))
    best = user.hits()[0]
    assert names([best]) == ["3.jpg"] and overlap(best.box, box) > 0.8
    assert "The deep pass finds small things" in user.lane().note.text()
    image = grid.viewport().grab(grid.square(0)).toImage()
    colours = {
        image.pixelColor(x, y).name() for x in range(image.width()) for y in range(image.height())
    }
    assert "#ffd400" in colours

    user.session.search.edit(palette=["red"])
    user.wait()
    assert user.hits()[0].box is None and not switch.isVisible()
