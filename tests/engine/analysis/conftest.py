import pytest

from whyalike.engine import Library


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def library(tmp_path):
    with Library.open(tmp_path / "library") as library:
        yield library


@pytest.fixture
def find(library, photos):
    """Indexes the photos, and gives the groups of copies."""

    def run():
        library.index(photos)
        return library.duplicates()

    return run
