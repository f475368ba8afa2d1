"""From format 1 to format 2, and damage to a view's folder in either."""

import json
import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.folders import indexed, run
from whyalike.engine import Library

DIE_AT_A_WRITE = """
import atexit, os, sqlite3
connect, writes = sqlite3.connect, []
def count(statement):
    if not statement.lstrip().startswith(("SELECT", "PRAGMA main")) and " TEMP " not in statement:
        writes.append(statement)
        if len(writes) == {}:
            os.kill(os.getpid(), 9)
def counting(*args, **options):
    connection = connect(*args, **options)
    connection.set_trace_callback(count)
    return connection
sqlite3.connect = counting
atexit.register(lambda: print(len(writes)))
"""


def sql(library, statement, *values):
    with closing(sqlite3.connect(library / "catalogue.sqlite")) as connection, connection:
        return connection.execute(statement, values).fetchall()


def format_of(library):
    return sql(library, "PRAGMA user_version")[0][0]


@pytest.fixture
def old(tmp_path):
    """The kept library, still in format 1, with its fish in a second folder that is offline."""
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    library, pictures = tmp_path / "library", tmp_path / "pictures"
    online, offline = (os.fsencode(f"{folder}/") for folder in (pictures, tmp_path / "drive"))
    for table in ("folders", "directories"):
        sql(library, f"UPDATE {table} SET path = ?", online)
    sql(library, "INSERT INTO folders VALUES (?, '[]')", offline)
    sql(library, "INSERT INTO directories (id, path) VALUES (99, ?)", offline)
    sql(library, "UPDATE files SET directory = 99 WHERE CAST(name AS TEXT) LIKE 'fish%'")
    for path in [*pictures.glob("fish*"), pictures / "broken.jpg"]:
        path.unlink()
    return library


@pytest.fixture
def query(tmp_path):
    return tmp_path / "drive" / "fish-dots-ocean.jpg"


def answers(library, query):
    hits = library.search(query).fused(top=99)
    assert sorted(hit.path for hit in hits) == indexed(library)
    assert not any(hit.estimated for hit in hits)
    return [(hit.path, hit.distances) for hit in hits], library.weights, library.presets()


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_read_only_library_is_searched_and_stays_as_it_is(old, query):
    before = contents(old)
    for path in [old, *before]:
        path.chmod(0o500)
    found = run("search", query, "--json", "--top", "99", "--library", old)
    assert (found.returncode, found.stderr) == (0, "")
    assert len(json.loads(found.stdout)["fused"]) == 8
    assert run("info", "--library", old).returncode == 0
    assert "read-only" in run("index", "--library", old).stderr
    assert contents(old) == before
    for path in [old, *before]:
        path.chmod(0o700)


@pytest.mark.parametrize("has_weights", [True, False])
def test_an_open_reader_finds_every_picture_after_a_migration(old, query, has_weights):
    if not has_weights:
        sql(old, "DELETE FROM settings WHERE key = 'weights'")
    on_disk = contents(old)
    with Library.open(old, create=False) as library:
        before = answers(library, query)
        assert contents(old) == on_disk
        assert has_weights or library.weights["rgb"] == pytest.approx(0.86)
        assert run("index", "--library", old).returncode == 0
        hits, *settings = answers(library, query)
        assert (format_of(old), hits[0], settings) == (2, before[0][0], list(before[1:]))
        assert run("forget", "--view", "edges", "--library", old).returncode == 0
        assert "edges" not in library.search(query).views


def test_every_picture_is_findable_wherever_an_upgrade_is_killed(old, query, tmp_path):
    sql(old, "DELETE FROM settings WHERE key = 'weights'")
    with Library.open(old) as library:
        paths, (_, *settings) = indexed(library), answers(library, query)

    def index(path, die_at):
        outcome = run("index", "--library", path, prelude=DIE_AT_A_WRITE.format(die_at))
        with Library.open(path) as library:
            hits, *now = answers(library, query)
            assert (hits[0][0], indexed(library), now) == (str(query), paths, settings)
        return outcome

    whole = index(shutil.copytree(old, tmp_path / "whole"), die_at=0)
    writes, formats, seeded = int(whole.stdout.split()[-1]), set(), random.Random(0)
    for part in range(6):
        copy = shutil.copytree(old, tmp_path / f"killed-{part}")
        die_at = seeded.randrange(part * writes // 6, (part + 1) * writes // 6) + 1
        assert index(copy, die_at).returncode in (-signal.SIGKILL, 0)
        formats.add(format_of(copy))
    assert formats == {1, 2}
    assert index(copy, die_at=0).returncode == 0
    assert sql(copy, "SELECT * FROM missing WHERE encoding LIKE '%@2'") == []


def test_offline_pictures_get_the_new_codes_from_their_thumbnails(old, query, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "again")
    with Library.open(old) as library:
        library.index()
        assert {"rgb", "colour", "intensity", "edges"}.isdisjoint(library.snapshot().blocks)
        original = (tmp_path / "again" / "pictures" / query.name).read_bytes()
        best = library.search(original).fused(top=1)[0]
    assert (best.path, best.online) == (str(query), False)
    assert max(best.distances.values()) < 0.15


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["view.json", "constants.safetensors"])
def test_damage_to_a_views_folder_stops_nothing_and_is_healed(cli, old, query, version, name):
    if version == 2:
        assert cli("index", "--library", old).code == 0
    views = sql(old, "SELECT folder FROM views WHERE name != 'own' OR ?", version == 2)
    files = [path for (folder,) in views for path in old.glob(f"views/{folder}/{name}")]
    sound = [path.read_bytes() for path in files]
    search = "search", query, "--palette", "blue", "--json", "--library", old
    before = cli(*search).out
    for path in files:
        path.write_bytes(b"")
    assert cli(*search).out == before != ""
    assert [cli(command, "--library", old).code for command in ("info", "index")] == [0, 0]
    # Those of format 1 have given way to better encodings.
    assert [path.read_bytes() for path in files if path.exists()] == sound * (version == 2)
    assert cli(*search).code == 0


def test_an_added_view_that_has_lost_its_only_record_is_named_and_left_out(cli, old, query):
    ((folder,),) = sql(old, "SELECT folder FROM views WHERE name = 'own'")
    (old / "views" / folder / "view.json").write_bytes(b"")
    assert cli("search", query, "--library", old).code == 0
    for outcome in (cli("info", "--library", old), cli("index", "--library", old)):
        assert outcome.code == 0 and "forget --view own" in outcome.out + outcome.err
    assert cli("forget", "--view", "own", "--library", old).code == 0
    assert "damaged" not in cli("info", "--library", old).out
