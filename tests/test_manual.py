"""The manual's commands and code do what it shows."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from whyalike.engine.cli import build_parser
from whyalike.gui.app import parse as parse_window_options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line.rstrip("; "), comments=True)
            while words and re.match(r"[A-Z_]+=", words[0]):
                del words[0]
            if words and Path(words[0]).name in ("whyalike", "whyalike-gui"):
                yield Path(words[0]).name, words[1:]


@pytest.fixture
def home(samples, tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    for sample, name in zip(sorted(samples.iterdir())[::9], ["door", "dress", "sea"], strict=True):
        shutil.copy(sample, tmp_path / "photos" / f"{name}.jpg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path


def test_the_command_line_page_runs(home, cli):
    for _, arguments in commands(ROOT / "docs" / "command-line.md"):
        outcome = cli(*arguments)
        assert outcome.code == 0, (arguments, outcome.err)
    assert (home / "lanes.png").exists()


def test_the_python_pages_run_as_bare_scripts(home):
    for name in ("python.md", "format.md"):
        for code in blocks(ROOT / "docs" / name, "python"):
            (home / "script.py").write_text(code)
            printed = subprocess.check_output([sys.executable, "script.py"], text=True)
            assert str(home / "photos" / "dress.jpg") in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    """Commands that need a data set, a large model or an hour are checked this far only."""
    for program, arguments in commands(page):
        parse = build_parser().parse_args if program == "whyalike" else parse_window_options
        assert parse(arguments)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
