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


@pytest.mark.skipif(not all(map(shutil.which, ("Xvfb", "xdotool"))), reason="Needs Xvfb, xdotool.")
def test_a_file_dragged_from_another_program_becomes_the_query(library, query, tmp_path):
    with ExitStack() as stack:
        environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path)}

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, env=environment, **options))
            stack.callback(process.terminate)
            return process

        def xdotool(*words):
            command = ["xdotool", *map(str, words)]
            return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

        def appears(title, within_s):
            deadline = time.monotonic() + within_s
            while not xdotool("search", "--onlyvisible", "--name", title):
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.1)
            return True

        screen = ["-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
        server = start("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE, text=True)
        environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
        window = start(*GUI, "--library", library)
        start(sys.executable, "-c", FILE_MANAGER, query)
        assert appears("^Samples", 120) and appears("^Source", 120)

        drag = ["mousemove", 1520, 80, "mousedown", 1, "sleep", 0.3]
        for x in (1480, 1200, 900, 700):
            drag += ["mousemove", x, 500, "sleep", 0.1]
        for _ in range(5):  # On a busy machine the two programs can miss the moves.
            xdotool(*drag, "sleep", 0.3, "mouseup", 1)
            if dropped := appears(f"^{query.name}", 15):
                break
        assert dropped
        window.terminate()
        assert window.wait(60) == 0
    assert (tmp_path / "whyalike" / "window.json").exists()
