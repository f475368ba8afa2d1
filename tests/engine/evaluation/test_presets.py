import shutil
from pathlib import Path

import pytest

from whyalike.engine import BUILT_IN_PRESETS, Library, WhyalikeError


@pytest.fixture
def library(sample_library, tmp_path):
    with Library.open(shutil.copytree(sample_library, tmp_path / "Copy.whyalike")) as library:
        yield library


@pytest.mark.parametrize(
    ("preset", "trait", "low", "high"),
    [
        ("Same subject", 0, 0.7, 1),
        ("Same pattern", 1, 0.5, 1),
        ("Same colours", 2, 0.95, 1),
        ("Same thing in another colour", 0, 0.7, 1),
        ("Same thing in another colour", 2, 0, 0.05),
    ],
)
def test_a_preset_finds_what_its_name_says(library, samples, preset, trait, low, high):
    """A sample's name is shape-pattern-palette. By chance 31% of the others share a trait."""
    same = []
    for path in samples.iterdir():
        hits = library.search(path).fused(library.presets()[preset], top=5)
        others = [Path(hit.path) for hit in hits if hit.path != str(path)][:4]
        same += [other.stem.split("-")[trait] == path.stem.split("-")[trait] for other in others]
    assert low <= sum(same) / len(same) <= high


def test_only_presets_whose_views_the_library_has_are_offered(library):
    assert list(library.presets()) == [name for name in BUILT_IN_PRESETS if name != "Best match"]
    library.forget_view("edges")
    assert "Same pattern" not in library.presets()
    assert "Same colours" in library.presets()


def test_own_presets_stay_with_the_library_until_deleted(library):
    library.save_preset(" Café <b> ", {"colour": -1, "rgb": 3})
    with Library.open(library.path) as again:
        *_, (name, weights) = again.presets().items()
    assert name == "Café <b>"
    assert weights == {"rgb": 0.75, "colour": -0.25, "intensity": 0, "edges": 0}
    library.delete_preset(name)
    assert name not in library.presets()


def test_unusable_presets_are_refused(library):
    for name, weights, message in [
        (" ", {"rgb": 1}, "needs a name"),
        ("balanced", {"rgb": 1}, "built-in"),
        ("Nothing", {"rgb": 0}, "All weights are zero"),
        ("Typo", {"color": 1}, "Unknown view"),
    ]:
        with pytest.raises(WhyalikeError, match=message):
            library.save_preset(name, weights)
    with pytest.raises(WhyalikeError, match="not one of your own"):
        library.delete_preset("Balanced")
