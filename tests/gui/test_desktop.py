"""What makes it a desktop app: the keyboard, other programs, memory between runs."""

import csv
import os
import shutil
import threading

from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QDrag, QTextDocument
from PySide6.QtWidgets import QApplication, QTreeWidget, QWidget

from support.user import names, wait_until
from whyalike.gui.panels import mime
from whyalike.gui.panels.status import TaskBanner
from whyalike.gui.panels.thumbnails import Cut, Thumbnails
from whyalike.gui.state.meter import Meter

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def test_the_keyboard_alone_searches_and_changes_lanes(make_window, library):
    user = make_window("--library", library)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_End, Qt.Key.Key_Left):
        user.press(key)
    (chosen,) = names([user.page.collection.tiles[25].item])
    assert chosen in user.page.collection.accessibleDescription()
    user.press(Qt.Key.Key_Return)
    assert user.window.windowTitle().startswith(chosen) and user.lane().grid.hasFocus()
    user.press(Qt.Key.Key_Right, CONTROL)
    user.press(Qt.Key.Key_Right, SHIFT)
    assert user.window.items == user.hits("rgb")[:2]
    user.press(Qt.Key.Key_Backtab)
    assert user.lane("rgb").header.slider.hasFocus()
    side = user.lane().grid.tile_layout.side
    for _ in range(3):
        user.press(Qt.Key.Key_Plus, CONTROL)
    assert user.lane().grid.tile_layout.side > side


def test_every_control_has_a_name_and_every_shortcut_one_meaning(user):
    for widget in user.window.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            texts = QAccessible.Text.Name, QAccessible.Text.Description
            assert any(map(QAccessible.queryAccessibleInterface(widget).text, texts)), widget
    actions = user.window.menus.actions.values()
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert all(keys) and len(keys) == len(set(keys))
    user.choose("Keyboard shortcuts")
    assert user.dialog(QTreeWidget).findItems("Why alike?", Qt.MatchFlag.MatchExactly)


def test_results_are_opened_copied_dragged_and_exported(user, opened, monkeypatch, tmp_path):
    grid, hits = user.lane("colour").grid, user.hits("colour")
    user.click_tile(grid, 0)
    user.choose("Open")
    user.choose("Show in file manager")
    user.wait(lambda: len(opened) == 2)
    assert opened == [hits[0].path, os.path.dirname(hits[0].path)]

    user.choose("Export lane as CSV…")
    user.pick_file(tmp_path / "lane")
    with open(tmp_path / "lane.csv", encoding="utf-8-sig", newline="") as file:
        paths = [row["path"] for row in csv.DictReader(file)]
    assert paths == [hits[0].path]
    user.choose("Export lane as contact sheet…")
    user.pick_file(tmp_path / "lane.png")
    assert Image.open(tmp_path / "lane.png").width > 200

    user.click_tile(grid, 2, keys=CONTROL)
    both = [hits[0].path, hits[2].path]
    user.press(Qt.Key.Key_C, CONTROL)
    assert mime.sources(QApplication.clipboard().mimeData()) == both
    (tmp_path / "out").mkdir()
    for _ in range(2):
        user.choose("Copy lane’s files to a folder…")
        user.pick_file(tmp_path / "out")
    assert len(os.listdir(tmp_path / "out")) == 4 and "Exported 2 results" in user.message

    drags = []
    monkeypatch.setattr(
        QDrag, "exec", lambda drag, actions: drags.append((mime.sources(drag.mimeData()), actions))
    )
    user.drag(grid.viewport(), grid.square(0).center(), QPoint(500, 500))
    assert drags == [(both, Qt.DropAction.CopyAction)]


def test_cancel_stops_a_copy_within_a_large_file_and_leaves_no_half_of_it(
    make_window, samples, tmp_path, query, monkeypatch
):
    photos, out = tmp_path / "photos", tmp_path / "out"
    photos.mkdir()
    out.mkdir()
    for sample in sorted(samples.iterdir())[:3]:
        shutil.copy(sample, photos)
    user = make_window(photos, "--query", query)
    first, large, _ = user.hits()
    os.truncate(large.path, 8 * 2**20)
    user.choose("Look for changes")
    record, halfway, go_on = Meter.record, threading.Event(), threading.Event()

    def hold_halfway(meter, progress):
        record(meter, progress)
        if progress.task == "Copying" and progress.done > 4 * 2**20:
            halfway.set()
            go_on.wait(30)

    monkeypatch.setattr(Meter, "record", hold_halfway)
    user.choose("Copy lane’s files to a folder…")
    user.pick_file(out, settle=False)
    wait_until(halfway.is_set)
    assert sorted(os.listdir(out)) == sorted(names([first, large]))
    user.window.menus.actions["Copy lane’s files to a folder…"].trigger()
    user.pick_file(tmp_path, settle=False)  # This one waits its turn.
    banners = user.window.findChildren(TaskBanner)
    for banner in banners:
        banner.cancel.click()
    assert len(banners) == 2 and banners[0].isVisible()
    go_on.set()
    user.wait()
    assert os.listdir(out) == names([first]) and list(tmp_path.glob("*.jpg")) == []
    assert user.message == "" and user.window.findChildren(TaskBanner) == []


def test_library_weights_and_looks_are_restored(user, make_window):
    user.lane("colour").header.slider.setValue(-40)
    user.choose("Lanes", "Intensity")
    user.choose("Larger thumbnails")
    side = user.window.workspace.preferences.tile_side
    user.window.resize(700, 640)
    user.window.close()

    again = make_window(settle=False)
    assert again.window.restoreGeometry(user.window.saveGeometry())
    again.wait()
    assert again.window.windowTitle() == "Samples — whyalike"
    assert again.lane("colour").header.slider.value() == -40
    assert again.lane("intensity").isHidden()
    assert again.window.workspace.preferences.tile_side == side


def test_odd_names_stay_plain_text_and_come_back_exactly(make_window, samples, tmp_path):
    folder = tmp_path / "<i>R&D"
    folder.mkdir()
    odd = ["<b>bold & %20 #1.jpg", "two\nlines [*].jpg", os.fsdecode(b"caf\xe9.jpg")]
    for name, sample in zip(odd, sorted(samples.iterdir())[::9], strict=True):
        shutil.copy(sample, folder / name)
    user = make_window(folder)
    for name, shown in zip(odd, [odd[0], "two\\nlines [*].jpg", "caf\\udce9.jpg"], strict=True):
        user.drop(folder / name)
        assert user.window.windowHandle().title() == f"{shown} — Pictures — whyalike"
        assert user.page.query.name.text() == shown
        assert user.page.query.name.textFormat() == Qt.TextFormat.PlainText
        assert sorted([name, *names(user.hits())]) == sorted(odd)
    grid, tip = user.lane().grid, QTextDocument()
    tip.setHtml(grid.tooltip_at(grid.square(names(user.hits()).index(odd[0])).center()))
    assert odd[0] in tip.toPlainText() and "<i>R&D" in tip.toPlainText()
    assert f"{tmp_path}/<i>R&&D" in user.rows("Folder")


def test_thumbnails_are_sharp_at_double_density_and_stay_within_their_budget(make_window, library):
    user = make_window("--library", library)
    cut, rows = Cut(200, 2.0, False), list(user.session.library.collection())
    thumbnails = Thumbnails(
        user.session.library, user.session.background, budget_bytes=5 * 200 * 200 * 4
    )
    thumbnails.want(user.page, cut, rows, [])
    user.wait(lambda: not thumbnails.busy)
    kept = [image for row in rows if (image := thumbnails.get(row, cut))]
    assert len(kept) == 5
    assert kept[0].size().toTuple() == (200, 200) and kept[0].devicePixelRatio() == 2
