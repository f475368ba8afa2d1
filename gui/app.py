"""Find similar pictures in a window, and see why they are alike.

examples:
  whyalike-gui ~/Pictures
  whyalike-gui --query door.jpg
  whyalike-gui --demo
"""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from whyalike.engine import start_logging

if TYPE_CHECKING:
    from .window import Window


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "whyalike-gui", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="FOLDER",
        type=os.path.abspath,
        help="a folder to add to the library; a picture in its place is the query",
    )
    parser.add_argument("--query", metavar="FILE", type=os.path.abspath, help="search by FILE")
    library = parser.add_mutually_exclusive_group()
    library.add_argument("--demo", action="store_true", help="open the sample collection")
    library.add_argument("--library", metavar="DIR", type=Path, help="default: the one used last")
    parser.add_argument("--version", action="version", version=f"whyalike {version('whyalike')}")
    return parser.parse_args(arguments)


def open_window(options: argparse.Namespace) -> Window:
    """Shows the window at once; its library opens behind it."""
    from .state.preferences import Preferences
    from .window import Window

    window = Window(Preferences.load())
    workspace = window.workspace
    if options.demo:
        workspace.open_samples()
    elif options.library:
        workspace.open(options.library, create=True)
    else:
        workspace.open_usual()
    workspace.take(options.paths)
    if options.query:
        workspace.ask_like(options.query)
    window.show()
    return window


def favour_the_gui_thread() -> None:
    # With the default of 5 ms, a repaint that lets go of the interpreter twenty times would take
    # a tenth of a second while another thread computes.
    sys.setswitchinterval(0.0002)
    # A garbage collection over the many objects of Qt's bindings would stall the window.
    gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        print("whyalike-gui: there is no display; try `whyalike demo`.", file=sys.stderr)
        return 1
    start_logging("window")
    logging.captureWarnings(True)

    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    app = QApplication(["whyalike"])
    app.setDesktopFileName("whyalike")
    window = open_window(options)
    try:
        sys.excepthook = lambda _, error, __: window.workspace.notices.fault(error)
        for request in (signal.SIGINT, signal.SIGTERM):
            signal.signal(request, lambda *_: QTimer.singleShot(0, app.quit))
        favour_the_gui_thread()
        return app.exec()
    finally:
        # The loop can end without a close event, as when the display goes away at a logout.
        # Python would then wait for ever for the thread that watches the folders.
        sys.excepthook = sys.__excepthook__
        window.workspace.close()
