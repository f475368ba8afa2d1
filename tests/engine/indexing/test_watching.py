"""Noticing changes, and only those."""

import queue
import subprocess
import sys
import threading

import pytest
import watchfiles

from support.folders import command, put
from whyalike.engine.indexing import watch

pytestmark = pytest.mark.usefixtures("decoded")

# For a process of its own, which file permissions bind even for root.
WATCH = """
import sys, threading, watchfiles
from whyalike.engine import Library
def announce(*paths, watch=watchfiles.watch, **options):
    for number, changes in enumerate(watch(*paths, **options)):
        if not number:
            print("ready", flush=True)
        yield changes
watchfiles.watch = announce
for _ in Library.open(sys.argv[1]).watch(threading.Event()):
    print("news", flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Others watch whole trees.")
def test_changes_are_noticed_beside_unreadable_folders(library, photos):
    for name in ("lost+found", "locked", "trip/locked"):
        (photos / name).mkdir(mode=0)
    library.index(photos)
    lines = queue.SimpleQueue()
    arguments = command(library.path, prelude=WATCH)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as watcher:
        threading.Thread(target=lambda: [*map(lines.put, watcher.stdout)], daemon=True).start()

        def hear():
            return lines.get(timeout=60).strip()

        try:
            assert hear() == "ready"
            for name in ("a.jpg", "trip/day/d.jpg", "trip/c.jpg.xmp"):
                put(photos.parent / "draft", 9).replace(photos / name)
                assert hear() == "news"
            (photos / "new/deep").mkdir(parents=True)
            while hear() != "ready":
                pass
            assert hear() == "news"  # For what happened between the two watches.
            put(photos / "new/deep/e.jpg", 10)
            assert hear() == "news"
        finally:
            watcher.kill()


def stop_after(monkeypatch, count, act=lambda: None):
    """An event that ends the watch after `count` looks at the folders. `act` follows the first."""
    stop, state, done = threading.Event(), watch._state, []

    def look(catalogue):
        done.append(True)
        if len(done) == 2:
            act()
        if len(done) > count:
            stop.set()
        return state(catalogue)

    monkeypatch.setattr(watch, "_state", look)
    monkeypatch.setattr(watch, "_LOOK_EVERY_MS", 20)
    monkeypatch.setattr(watch, "_UNWATCHED_EVERY_S", 0.03)
    return stop


@pytest.mark.parametrize("is_offline", [False, True])
def test_an_idle_folder_causes_no_rescan(library, photos, monkeypatch, is_offline):
    library.index(photos, exclude=["*.gif"])

    def nothing_that_matters():
        library.index()
        for name in () if is_offline else ("notes.txt", ".DS_Store", "left out.gif"):
            (photos / name).write_bytes((photos / "a.jpg").read_bytes())

    if is_offline:
        photos.rename(photos.with_name("away"))
    assert list(library.watch(stop_after(monkeypatch, 6, nothing_that_matters))) == []


def test_beyond_the_systems_limit_folders_are_checked_by_the_clock(library, photos, monkeypatch):
    def refuse(*paths, **options):
        raise OSError("OS file watch limit reached.")

    library.index(photos)
    monkeypatch.setattr(watchfiles, "watch", refuse)
    news = library.watch(stop_after(monkeypatch, 1000))
    for seed in range(10, 13):
        put(photos / f"{seed}.jpg", seed)
        next(news)
        assert library.index().added == 1
