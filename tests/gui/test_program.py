"""whyalike-gui as a process of its own."""

import ast
import inspect
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib import import_module

import psutil
import pytest

from whyalike import engine
from whyalike.gui import app

GUI = [sys.executable, "-m", "whyalike.gui"]
FILE_MANAGER = """
import sys
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QDrag, QGuiApplication, QRasterWindow

class Source(QRasterWindow):
    def mousePressEvent(self, event):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(sys.argv[1])])
        drag = QDrag(self)
        drag.setMimeData(data)
        drag.exec()

app = QGuiApplication([])
source = Source(title="Source")
source.setGeometry(1460, 20, 120, 120)
source.show()
app.exec()
"""
ABRUPT_END = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from whyalike.gui.app import main

def run_until_a_library_is_open(app, run=QApplication.exec):
    while not any("Samples" in one.windowTitle() for one in app.topLevelWidgets()):
        app.processEvents()
    QTimer.singleShot(0, lambda: app.exit(3))
    code = run()
    return {ending}

QApplication.exec = run_until_a_library_is_open
sys.exit(main())
"""


def test_with_no_display_it_says_so_in_one_line(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert app.main([]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "no display" in line


def test_the_engine_exports_what_it_tells_mypy_and_the_frozen_app():
    declared = {
        alias.asname or alias.name: getattr(
            import_module(f"whyalike.engine.{node.module}"), alias.name
        )
        for node in ast.walk(ast.parse(inspect.getsource(engine)))
        if isinstance(node, ast.ImportFrom) and node.level
        for alias in node.names
    }
    assert declared == {name: getattr(engine, name) for name in engine.__all__}


def test_importing_the_engine_loads_none_of_its_modules():
    code = "import sys, whyalike.engine; print(*sys.modules)"
    assert "whyalike.engine." not in subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )


def test_a_picture_in_place_of_the_folder_is_the_query(make_window, library, query):
    user = make_window(query, "--library", library)
    assert user.window.windowTitle().startswith(query.name)


class Desktop:
    """An X server of its own, and the programs that run on it."""

    def __init__(self, stack, home):
        self._stack = stack
        self._environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(home)}
        screen = ["-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
        self.server = self.start("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE)
        self._environment["DISPLAY"] = f":{int(self.server.stdout.readline())}"
        stack.callback(self.server.wait)
        stack.callback(self.server.terminate)  # Unlike a kill, this lets it remove its socket.

    def start(self, *command, **options):
        process = subprocess.Popen(command, env=self._environment, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self._environment, capture_output=True).stdout

    def shows(self, title, within_s):
        deadline = time.monotonic() + within_s
        while not self.xdotool("search", "--onlyvisible", "--name", title):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True


@pytest.fixture
def desktop(tmp_path):
    if not all(map(shutil.which, ("Xvfb", "xdotool"))):
        pytest.skip("Needs Xvfb and xdotool.")
    with ExitStack() as stack:
        yield Desktop(stack, tmp_path)


def test_a_file_dragged_from_another_program_becomes_the_query(desktop, library, query, tmp_path):
    window = desktop.start(*GUI, "--library", library)
    desktop.start(sys.executable, "-c", FILE_MANAGER, query)
    assert desktop.shows("^Samples", 120) and desktop.shows("^Source", 120)

    drag = ["mousemove", 1520, 80, "mousedown", 1, "sleep", 0.3]
    for x in (1480, 1200, 900, 700):
        drag += ["mousemove", x, 500, "sleep", 0.1]
    for _ in range(5):  # On a busy machine the two programs can miss the moves.
        desktop.xdotool(*drag, "sleep", 0.3, "mouseup", 1)
        if dropped := desktop.shows(f"^{query.name}", 15):
            break
    assert dropped
    window.terminate()
    assert window.wait(60) == 0
    assert (tmp_path / "whyalike" / "window.json").exists()


def test_the_window_and_its_workers_end_when_the_display_goes_away(
    desktop, library, query, tmp_path
):
    window = desktop.start(*GUI, "--library", library, "--query", query)
    assert desktop.shows(f"^{query.name}", 120)
    workers = psutil.Process(window.pid).children(recursive=True)
    assert workers
    desktop.server.terminate()
    window.wait(30)
    assert psutil.wait_procs(workers, timeout=30)[1] == []
    assert (tmp_path / "whyalike" / "window.json").exists()


@pytest.mark.parametrize(("ending", "code"), [("code", 3), ("1 / 0", 1)])
def test_the_program_ends_when_its_event_loop_ends_without_a_close_event(
    ending, code, library, tmp_path
):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
    command = [sys.executable, "-c", ABRUPT_END.format(ending=ending), "--library", library]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert ended.returncode == code
    assert ("ZeroDivisionError" in ended.stderr) == (code == 1)
    assert (tmp_path / "whyalike" / "window.json").exists()
