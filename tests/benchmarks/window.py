"""The window on a large library.

It runs in a process of its own, 1440 x 900, off screen unless QT_QPA_PLATFORM says otherwise.
It indexes some pictures into the library, and forgets them afterwards.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import report

SLIDER_STEPS = 60
DROPS = 7
SCROLL_STEPS = 200
INDEXED = 288


def run(photo, count):
    from searching import library_of

    from whyalike.engine.samples import write_samples

    library, samples = library_of(count), report.WORK / "samples"
    write_samples(samples, INDEXED)
    with tempfile.TemporaryDirectory() as home:
        environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "XDG_CONFIG_HOME": home}
        command = [sys.executable, __file__, library, photo, samples, home]
        started = time.time()
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    found = json.loads(output)

    def line(work, seconds, limit_ms):
        report.at_most(
            f"Window, {found['pictures']:,} pictures: {work}", 1000 * seconds, limit_ms, "ms"
        )

    line("open, with thumbnails painted", found["usable_at"] - started, 2000)
    line("slider step, median", statistics.median(found["slider"]), 16)
    line("slider step, 95th percentile", statistics.quantiles(found["slider"], n=20)[-1], 16)
    line("drop to five lanes with their thumbnails, median", statistics.median(found["drops"]), 200)
    line("longest stall while scrolling", found["scrolling"], 50)
    line("longest stall while indexing and scrolling", found["indexing"], 50)
    report.at_most(
        "Window and its workers: memory besides the codes", found["memory_mb"], 500, "MB"
    )


def until(condition):
    from PySide6.QtCore import QCoreApplication, QEventLoop

    while not condition():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


class Bench:
    def __init__(self, library):
        from PySide6.QtWidgets import QApplication

        from whyalike.gui import app

        self.app = QApplication([])
        self.window = app.open_window(app.parse(["--library", library]))
        self.window.showNormal()
        self.window.resize(1440, 900)
        app.favour_the_gui_thread()
        until(lambda: not self.window.workspace.opening)
        self.page, self.session = self.window.page, self.window.session
        self.lanes = [lane.grid for lane in self.page.lanes.lanes.values()]
        self.painted = set()
        for grid in (self.page.collection, *self.lanes):
            grid.looked_at.connect(lambda places, grid=grid: self.note_paint(grid, places))
        self.until_filled([self.page.collection])

    def note_paint(self, grid, places):
        is_answered = not (self.session.search.pending or self.session.lanes.busy)
        if is_answered and places and grid.tiles[places[-1]]:
            self.painted.add(grid)

    def until_filled(self, grids):
        until(lambda: self.painted >= set(grids) and not self.page.thumbnails.leaves_blanks)
        self.app.processEvents()  # Paints the last of them.

    def rest(self):
        session = self.session
        until(lambda: not (session.busy or session.indexing.busy or self.page.thumbnails.busy))
        self.app.processEvents()
        self.painted.clear()

    def drop(self, photo):
        from whyalike.gui.panels import mime

        self.rest()
        start = time.perf_counter()
        self.window.drops.receive(mime.of_files([str(photo)]))
        self.until_filled(self.lanes)
        return time.perf_counter() - start

    def slide(self, value):
        self.rest()
        start = time.perf_counter()
        self.page.lanes.lanes["colour"].header.slider.setValue(value)
        until(lambda: self.lanes[0] in self.painted)
        return time.perf_counter() - start

    def longest_stall(self, is_done):
        """The longest wait of a 1 ms timer, while the collection and a lane scroll at 60 Hz."""
        from PySide6.QtCore import Qt, QTimer

        beats, steps = [], []

        def scroll():
            steps.append(None)
            collection, fused = (
                self.page.collection.verticalScrollBar(),
                self.lanes[0].verticalScrollBar(),
            )
            leap = collection.maximum() // 7 if len(steps) % 20 == 0 else 40
            collection.setValue((collection.value() + leap) % collection.maximum())
            fused.setValue((fused.value() + 30) % 6000)

        timers = [QTimer(interval=ms, timerType=Qt.TimerType.PreciseTimer) for ms in (1, 16)]
        timers[0].timeout.connect(lambda: beats.append(time.perf_counter()))
        timers[1].timeout.connect(scroll)
        for timer in timers:
            timer.start()
        until(lambda: len(steps) >= SCROLL_STEPS and is_done())
        for timer in timers:
            timer.stop()
        return max(after - before for before, after in pairwise(beats))

    def memory_mb(self):
        from processes import megabytes

        info = self.session.contents.info
        codes = info.pictures * sum(view.bits // 8 for view in info.views)
        return megabytes() - codes / 1e6


def measure(library, photo, samples, scratch):
    bench = Bench(library)
    found = {"usable_at": time.time(), "pictures": bench.session.contents.info.pictures}
    copies = [shutil.copy(photo, Path(scratch, f"{n}{Path(photo).suffix}")) for n in range(DROPS)]
    found["drops"] = [bench.drop(copy) for copy in copies]
    found["slider"] = [bench.slide(99 - 3 * step) for step in range(SLIDER_STEPS)]
    found["scrolling"] = bench.longest_stall(lambda: True)
    found["memory_mb"] = bench.memory_mb()
    indexing = bench.session.indexing
    indexing.add_folders(samples)
    found["indexing"] = bench.longest_stall(lambda: not indexing.busy)
    indexing.forget(samples)
    bench.rest()
    bench.window.close()
    return found


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
