"""Small folders of pictures, and libraries that are quick to fill."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from whyalike.engine import Library


def picture_bytes(seed, format="BMP"):
    """Every seed has its own colours. As BMP all have one size, the hard case for moves."""
    colours = np.random.default_rng(seed).integers(256, size=(2, 2, 3), dtype=np.uint8)
    data = io.BytesIO()
    Image.fromarray(colours.repeat(12, 0).repeat(16, 1)).save(data, format)
    return data.getvalue()


def put(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(picture_bytes(seed))
    return path


def colour_library(path):
    """With the one view that needs no network."""
    library = Library.open(path)
    library.forget_view(*(library.views.keys() - {"colour"}))
    return library


def indexed(library):
    return sorted(item.path for item in library.items(library.collection()))


def codes_by_path(library, view="colour"):
    items = library.items(library.collection())
    snapshot, encoding = library.snapshot(), library.views[view].current.name
    assert sorted(snapshot.rows[snapshot.live]) == sorted(item.row for item in items)
    assert len(library.thumbnails(item.row for item in items)) == len(items)
    return {item.path: snapshot.codes(encoding, [item.row]).tobytes() for item in items}


def counts(report):
    names = ("added", "updated", "moved", "removed", "unchanged")
    return {name: getattr(report, name) for name in names if getattr(report, name)}


def command(*args, prelude=""):
    """The command line as a process of its own, which file permissions bind even for root."""
    script = f"{prelude}\nfrom whyalike.engine.cli import main\nraise SystemExit(main())"
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return [*unprivileged * is_root, sys.executable, "-c", script, *map(str, args)]


def run(*args, prelude=""):
    return subprocess.run(command(*args, prelude=prelude), capture_output=True, text=True)


def in_every_process(monkeypatch, folder, code):
    """Have each Python that starts from now on, workers too, run `code` first."""
    Path(folder, "sitecustomize.py").write_text(code)
    monkeypatch.setenv(
        "PYTHONPATH", os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    )
