"""Small real encodings, each added as a newcomer would add one: by a file in encodings/built_in."""

import sys
from contextlib import contextmanager

from support.folders import in_every_process
from whyalike.engine.encodings import built_in as package

BETTER_COLOUR = """
from dataclasses import replace
from .colour_2 import ENCODING as OLD

ENCODING = replace(OLD, generation=3, bits=2048)
"""

# It takes SigLIP's place, and its words are the names of colours. Files beside it upset it.
SMALL_DEEP = """
import os, time
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from PIL import ImageColor

from .colour_2 import ENCODING as COLOUR

HERE, calls = Path(__file__).parent, count()


def prepare(pixels):
    while next(calls) >= 3 and (HERE / "stall").exists():
        time.sleep(0.02)
    if pixels.shape[0] == pixels.shape[1] != 64:
        if (HERE / "crash on squares").exists():
            os._exit(3)
        if (HERE / "fail on squares").exists():
            return {}["a slip of ours"]
    return COLOUR.prepare(pixels)


def word_features(text):
    features = COLOUR.palette_features([ImageColor.getrgb(text)])
    return features - features.mean()


ENCODING = replace(
    COLOUR, lane="text", label="Words", generation=3, bits=512, prepare=prepare,
    palette_features=None, word_features=word_features, is_deep=True, cpu_seconds=0.2,
    strengthens={"rgb": 0.7},
)
"""


def with_download(source, file):
    """The same encoding, whose words now need the HubFile `file`."""
    return f"""{source}
from ...networks.prepared import Prepared
from ...networks.spec import HubFile

FILE = {file!r}


def make(progress):
    from ...runtime.progress import Progress

    content = FILE.fetch(progress).read_bytes()
    while (HERE / "convert for ever").exists():
        progress(Progress("Converting"))
        time.sleep(0.02)
    return content


ENCODING = replace(ENCODING, word_files=(Prepared("small", ".bin", make),), word_downloads=(FILE,))
"""


@contextmanager
def built_in_file(monkeypatch, folder, source):
    """Gives the folder that the file is in. It counts here, and in every process that starts."""
    added = folder / "built_in"
    added.mkdir()
    (added / "stand_in.py").write_text(source)
    extend = f"import {package.__name__} as package; package.__path__.append({str(added)!r})"
    with monkeypatch.context() as patch:
        in_every_process(patch, folder, extend)
        patch.setattr(package, "__path__", [*package.__path__, str(added)])
        package.built_in.cache_clear()
        try:
            yield added
        finally:
            sys.modules.pop(f"{package.__name__}.stand_in", None)
            package.built_in.cache_clear()
