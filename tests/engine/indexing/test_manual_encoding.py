"""The manual's example of a better encoding, run as it is printed."""

import re
from pathlib import Path

from support.pictures import scene
from support.stand_ins import built_in_file
from whyalike.engine import Library

MANUAL = Path(__file__).parents[3] / "docs" / "architecture.md"


def test_one_file_gives_an_old_library_a_better_lane(monkeypatch, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for seed in range(3):
        scene((120, 90), seed).save(photos / f"{seed}.png")
    with Library.open(tmp_path / "library") as library:
        library.index(photos)
    (source,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    with built_in_file(monkeypatch, tmp_path, source), Library.open(library.path) as library:
        assert library.index().updated == 3
        assert library.views["intensity"].bits == 256
        first, second, _ = library.search(photos / "1.png").lane("intensity")
    assert Path(first.path).name == "1.png"
    assert first.distance == 0 < second.distance
