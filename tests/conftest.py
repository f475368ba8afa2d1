import os
import tempfile
from typing import NamedTuple

import pytest

# The user's libraries and settings stay untouched. The model cache is shared: it is slow to fill.
_home = tempfile.TemporaryDirectory(prefix="whyalike-tests-")
for _kind in ("DATA", "CONFIG", "STATE"):
    os.environ[f"XDG_{_kind}_HOME"] = os.path.join(_home.name, _kind.lower())
os.environ["QT_QPA_PLATFORM"] = "offscreen"

from whyalike.engine import Library  # noqa: E402
from whyalike.engine.cli import main  # noqa: E402
from whyalike.engine.samples import write_samples  # noqa: E402


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """27 pictures: three shapes by three patterns by three palettes."""
    folder = tmp_path_factory.mktemp("samples")
    write_samples(folder, 27)
    return folder


@pytest.fixture(scope="session")
def sample_library(samples, tmp_path_factory):
    """The path of a library of `samples`. Copy it before changing it."""
    path = tmp_path_factory.mktemp("library") / "Samples.whyalike"
    with Library.open(path) as library:
        library.index(samples)
    return path


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*args):
        capsys.readouterr()
        try:
            code = main([str(arg) for arg in args])
        except SystemExit as exit:
            code = exit.code
        return Outcome(code, *capsys.readouterr())

    return run
