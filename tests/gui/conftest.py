import os
import shutil
import threading

import h5py
import psutil
import pytest
from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from support.user import User
from whyalike.engine import Library
from whyalike.gui import app

os.environ["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"  # No test may reach the real desktop.


@pytest.fixture
def make_window(qapp, qtbot, tmp_path, monkeypatch):
    """Starts a window from command-line arguments, and afterwards looks for what it left behind."""
    for kind in ("CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    # It only moves work earlier, and would load the networks in every test.
    monkeypatch.setattr(Library, "warm_up", lambda self: None)
    children = set(psutil.Process().children())
    users, faults = [], []

    def make(*arguments, settle=True):
        user = User(app.open_window(app.parse([str(argument) for argument in arguments])))
        users.append(user)
        user.window.workspace.notices.faulted.connect(faults.append)
        user.window.showNormal()
        user.window.resize(1280, 720)
        if settle:
            user.wait()
        return user

    make.faults = faults
    yield make
    for user in users:
        user.window.close()
        user.window.deleteLater()
    QApplication.clipboard().clear()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not faults
    assert [one for one in QApplication.topLevelWidgets() if "Tip" not in repr(one)] == []
    assert [one.name for one in threading.enumerate() if one.name.startswith("whyalike")] == []
    assert set(psutil.Process().children()) <= children
    assert h5py.h5f.get_obj_count(types=h5py.h5f.OBJ_FILE) == 0


@pytest.fixture
def library(sample_library, tmp_path):
    return shutil.copytree(sample_library, tmp_path / "Samples.whyalike")


@pytest.fixture(scope="session")
def query(samples):
    return samples / "star-stripes-ocean.jpg"


@pytest.fixture
def user(make_window, library, query):
    """A window that shows the results for `query`."""
    return make_window("--library", library, "--query", query)


@pytest.fixture
def opened(monkeypatch):
    """The paths that the window asked the desktop to open."""
    paths = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: paths.append(QUrl(url).toLocalFile()) or True
    )
    return paths
