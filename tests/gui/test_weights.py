"""Having the engine move the sliders."""

import shutil

from PySide6.QtCore import Qt

from support.user import names, wait_until
from whyalike.engine import Library
from whyalike.engine.runtime.progress import Progress
from whyalike.gui.panels.dialogs.tuning import TuningDialog
from whyalike.gui.panels.status import TaskBanner
from whyalike.gui.panels.tile_painter import Spot
from whyalike.gui.panels.widgets import Line


def test_picks_move_the_sliders_towards_what_is_right(user):
    slider, grid = user.lane("colour").header.slider, user.lane().grid
    before = slider.value()

    def place_of(wanted):
        place = next(place for place, name in enumerate(names(user.hits())) if wanted(name))
        grid.scroll_to(place)
        return place

    user.click(user.lane().header.learn)
    user.click_tile(grid, place_of(lambda name: "ocean" in name and "star" not in name), Spot.MORE)
    user.click_tile(grid, place_of(lambda name: name.startswith("star") and "ocean" not in name))
    user.press(Qt.Key.Key_N)
    assert user.lane().header.learn.text() == "1 right, 1 wrong"
    assert slider.value() > before and len(user.session.search.query.like) == 1
    user.click_tile(user.page.collection, 0)
    assert user.session.picks.hits(True) == []


def test_tuning_shows_before_and_after_and_can_become_the_default(user, samples, tmp_path, library):
    for path in samples.iterdir():
        folder = tmp_path / "by palette" / path.stem.split("-")[2]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    user.choose("Tune from folders…")
    user.pick_file(tmp_path / "by palette")
    dialog = user.dialog(TuningDialog)
    before, after = (dialog.table.topLevelItem(row) for row in range(2))
    assert (before.text(0), after.text(0)) == ("Before", "After")
    assert float(after.text(3)[:-1]) > float(before.text(3)[:-1])
    share = after.text(5)
    user.click(dialog.keep)
    assert user.lane("colour").header.share.text() == share
    with Library.open(library) as saved:
        assert f"{saved.weights['colour']:.0%}" == share

    user.choose("Tune from folders…")
    user.pick_file(samples)
    assert "class" in user.message or "label" in user.message


def test_suggesting_weights_says_what_it_found(user):
    user.choose("Suggest weights")
    assert "27 sampled pictures" in user.message


def test_a_task_shows_its_progress_and_can_be_cancelled(user):
    def endless(progress):
        while True:
            progress(Progress("Counting", 3, 10))

    answers = []
    user.session.tasks.run("Counting", endless, answers.append)
    wait_until(lambda: user.dialog(TaskBanner).findChildren(Line)[0].text() == "Counting 3/10")
    user.click(user.dialog(TaskBanner).cancel)
    assert answers == [] and user.message == "" and user.window.findChildren(TaskBanner) == []
