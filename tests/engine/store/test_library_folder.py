import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.folders import run
from whyalike.engine import Library, WhyalikeError
from whyalike.engine.store.catalogue import select_ids


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_of_other_things_is_refused_untouched(tmp_path):
    (tmp_path / "letter.txt").write_text("Dear all")
    with pytest.raises(WhyalikeError, match="holds other things"):
        Library.open(tmp_path)
    assert list(contents(tmp_path)) == [tmp_path / "letter.txt"]


def test_a_newer_format_is_refused_untouched(sample_library, tmp_path):
    path = shutil.copytree(sample_library, tmp_path / "library")
    with closing(sqlite3.connect(path / "catalogue.sqlite")) as catalogue:
        catalogue.execute("PRAGMA user_version = 99")
    before = contents(path)
    with pytest.raises(WhyalikeError, match="format 99, newer"):
        Library.open(path)
    assert contents(path) == before


def test_a_damaged_catalogue_is_named(sample_library, tmp_path, cli):
    path = shutil.copytree(sample_library, tmp_path / "library")
    (path / "catalogue.sqlite").write_bytes(b"rubbish" * 1000)
    assert "catalogue.sqlite: file is not a database" in cli("info", "--library", path).err


def test_only_its_owner_can_read_a_library(sample_library):
    for path in [sample_library, *sample_library.rglob("*")]:
        assert path.stat().st_mode & 0o077 == 0, path


def test_a_read_only_library_is_searched_and_not_indexed(sample_library, samples, tmp_path):
    path = shutil.copytree(sample_library, tmp_path / "100% read? only#")
    for part in [path, *path.rglob("*")]:
        part.chmod(0o500)
    query = next(samples.iterdir())
    found = run("search", query, "--json", "--library", path)
    assert json.loads(found.stdout)["fused"][0]["path"] == str(query)
    assert "is read-only" in run("index", samples, "--library", path).stderr


@pytest.mark.parametrize("count", [0, 1, 90_000])
def test_ids_are_selected_whole_however_many(count):
    query = "WITH n(id) AS (SELECT 1 UNION ALL SELECT id + 7 FROM n) SELECT id FROM n LIMIT ?"
    with closing(sqlite3.connect(":memory:")) as connection:
        assert select_ids(connection, query, [count]).tolist() == list(range(1, 7 * count, 7))
