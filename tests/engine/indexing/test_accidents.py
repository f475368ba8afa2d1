"""Kills, full disks, crashing decoders and damaged files."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import psutil
import pytest

from support.clips import clock, write_clip
from support.folders import (
    codes_by_path,
    colour_library,
    command,
    counts,
    in_every_process,
    indexed,
    put,
    run,
)
from whyalike.engine import Cancelled, Library, WhyalikeError
from whyalike.engine.runtime import workers

COMMIT_EVERY_FILE = """
from whyalike.engine.indexing import run
run.COMMIT_EVERY_S = 0
"""

# Dies at the given step of the store's code, counting from when `place` is first entered.
KILL = """
import os, sys
steps = None
def count(frame, event, argument):
    global steps
    if steps is None and frame.f_code.co_name == {place!r}:
        steps = {steps}
    if steps is not None and any(part in frame.f_code.co_filename for part in ("store", "disk")):
        steps -= 1
        if steps < 0:
            os.kill(os.getpid(), 9)
sys.setprofile(count)
"""

FAULTY_DECODER = """
import ctypes, sys, traceback
def fail(event, arguments):
    if event == "open" and "serve()" in sys.orig_argv[-1]:
        if "crash.jpg" in str(arguments[0]):
            ctypes.string_at(0)
        if "hang.jpg" in str(arguments[0]) and "decode_picture" in str(traceback.extract_stack()):
            ctypes.PyDLL(None).sleep(600)  # Holds the GIL, as a decoder may.
sys.addaudithook(fail)
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A folder, and the codes that an undisturbed run gives it."""
    home = tmp_path_factory.mktemp("many")
    for seed in range(90):
        put(home / "photos" / f"{seed}.jpg", seed)
    with colour_library(home / "library") as library:
        library.index(home / "photos", workers=1)
        return home / "photos", codes_by_path(library)


def test_kills_at_random_points_lose_nothing_committed(library, many):
    folder, expected = many
    chance, held = random.Random(5), {}
    for place in [
        "_rewrite",
        "_commit",
        "_rewrite",
        "add_shard",
        "_rewrite",
        "_commit",
        "sweep",
    ] * 2:
        kill = KILL.format(place=place, steps=chance.randrange(220))
        arguments = ("index", folder, "--workers", 1, "--library", library.path)
        assert run(*arguments, prelude=COMMIT_EVERY_FILE + kill).returncode == -signal.SIGKILL
        now = codes_by_path(library)
        assert held.items() <= now.items() <= expected.items()
        held = now
    assert counts(library.index()) == {"added": 90 - len(held), "unchanged": len(held)}
    assert codes_by_path(library) == expected
    assert len(os.listdir(library.path / "shards")) < 16


def test_no_worker_outlives_its_parent(library, many):
    wait = "import time, whyalike.engine.indexing.quick_pass as q\n"
    wait += "q._commit = lambda *_: (print(flush=True), time.sleep(60))"
    arguments = command("index", many[0], "--library", library.path, prelude=wait)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert children
    _, left = psutil.wait_procs(children, timeout=3)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)


def test_a_full_disk_is_one_line_and_the_next_run_goes_on(library, many):
    folder, expected = many
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))"
    for seed in range(3):
        put(library.path.parent / "first" / f"{seed}.jpg", seed)
    library.index(library.path.parent / "first")
    full = run("index", folder, "--library", library.path, prelude=COMMIT_EVERY_FILE + limit)
    assert full.returncode == 1
    assert "Traceback" not in full.stderr
    assert 3 <= len(codes_by_path(library)) < 93
    library.index()
    assert codes_by_path(library).items() > expected.items()


def test_a_decoder_that_crashes_or_hangs_costs_its_file(library, photos, tmp_path, monkeypatch):
    put(photos / "crash.jpg", 10)
    put(photos / "hang.jpg", 11)
    in_every_process(monkeypatch, tmp_path, FAULTY_DECODER)
    monkeypatch.setattr(workers, "PATIENCE_S", 5)
    report = library.index(photos)
    assert counts(report) == {"added": 4}
    assert [s.reason for s in report.skipped] == ["the decoder crashed", "the decoder hung"]
    with pytest.raises(WhyalikeError, match=r"crash\.jpg: the decoder crashed"):
        library.search(photos / "crash.jpg")
    monkeypatch.setattr(workers, "_launch", None)  # Neither is tried again.
    assert library.index(photos).skipped == report.skipped


FROZEN_ONCE = """
import os, signal, subprocess, sys, time
def freeze(event, arguments):
    if event == "open" and "a.jpg" in str(arguments[0]) and not os.path.exists(__file__ + "~"):
        os.mkdir(__file__ + "~")
        subprocess.Popen(["sh", "-c", f"sleep 4; kill -CONT {os.getpid()}"])
        os.kill(os.getpid(), signal.SIGSTOP)
        time.sleep(1)
sys.addaudithook(freeze)
"""


def test_a_frozen_machine_is_not_taken_for_a_hung_decoder(library, photos, tmp_path, monkeypatch):
    in_every_process(monkeypatch, tmp_path, FROZEN_ONCE)
    monkeypatch.setattr(workers, "PATIENCE_S", 3)
    assert counts(library.index(photos)) == {"added": 4}
    assert (tmp_path / "sitecustomize.py~").exists()


def test_a_stopped_run_keeps_what_it_read_and_readers_go_on(library, many, cli, monkeypatch):
    monkeypatch.setattr("whyalike.engine.indexing.run.COMMIT_EVERY_S", 0)
    folder, expected = many
    paused, stopped = threading.Event(), threading.Event()

    def pause_early(progress):
        if progress.task.startswith("Indexing") and progress.done >= 5:
            paused.set()
            stopped.wait(60)
            raise Cancelled

    def index():
        with pytest.raises(Cancelled):
            library.index(folder, progress=pause_early, background=True)

    indexing = threading.Thread(target=index)
    indexing.start()
    assert paused.wait(60)
    second = cli("index", folder, "--library", library.path)
    assert second.code == 1
    assert f"process {os.getpid()}" in second.err
    assert any(child.nice() > os.nice(0) for child in psutil.Process().children())
    assert cli("search", folder / "0.jpg", "--library", library.path).code == 0
    stopped.set()
    indexing.join()
    assert 5 <= len(indexed(library)) < 90
    library.index()
    assert codes_by_path(library) == expected


@pytest.mark.parametrize("damage", ["flip", "cut", "delete"])
def test_a_damaged_shard_is_detected_and_rebuilt(library, photos, decoded, damage):
    library.index(photos)
    expected = codes_by_path(library)
    shard = next((library.path / "shards").iterdir())
    content = shard.read_bytes()
    shard.unlink()
    if damage != "delete":
        shard.write_bytes(content[:-1] + (bytes([content[-1] ^ 1]) if damage == "flip" else b""))
    with Library.open(library.path) as reopened:
        with pytest.raises(WhyalikeError, match="damaged or missing: index again"):
            reopened.search(photos / "a.jpg")
        reopened.index()
        assert codes_by_path(reopened) == expected


def in_sql(statement):
    def spoil(path, backup):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(statement)

    return spoil


FIRST = "WHERE row = (SELECT min(row) FROM thumbnails)"
THUMBNAIL_DAMAGE = {
    "a row deleted": (in_sql(f"DELETE FROM thumbnails {FIRST}"), 1),
    "a blob cut": (in_sql(f"UPDATE thumbnails SET jpeg = substr(jpeg, 1, 99) {FIRST}"), 1),
    "blobs zeroed": (in_sql("UPDATE thumbnails SET jpeg = zeroblob(length(jpeg))"), 5),
    "the table dropped": (in_sql("DROP TABLE thumbnails"), 5),
    "deleted": (lambda path, backup: path.unlink(), 5),
    "emptied": (lambda path, backup: path.write_bytes(b""), 5),
    "garbage": (lambda path, backup: path.write_bytes(b"garbage" * 999), 5),
    "cut short": (lambda path, backup: os.truncate(path, 5000), 5),
    "an older backup": (lambda path, backup: shutil.copy2(backup, path), 1),
}


@pytest.mark.parametrize("damage", THUMBNAIL_DAMAGE)
def test_lost_thumbnails_are_made_again(library, photos, decoded, tmp_path, damage):
    path = library.path / "thumbnails.sqlite"
    library.index(photos)
    backup = shutil.copy2(path, tmp_path)
    write_clip(photos / "clip.mp4", clock(40))
    library.index()

    def state():
        rows = library.snapshot().rows.tolist()
        return rows, library.thumbnails(rows), sorted(os.listdir(library.path / "shards"))

    before = state()
    spoil, lost = THUMBNAIL_DAMAGE[damage]
    spoil(path, backup)
    assert library.index().updated == lost
    assert state() == before
    assert counts(library.index()) == {"unchanged": 5}


def test_a_retry_finds_damage_that_changed_no_time_stamp(library, photos, decoded):
    library.index(photos)
    path = library.path / "thumbnails.sqlite"
    status = path.stat()
    path.write_bytes(path.read_bytes()[:4096].ljust(status.st_size, b"\xff"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert counts(library.index(retry=True)) == {"updated": 4}
    assert len(codes_by_path(library)) == 4


# While the mark is there, the system kills whoever reads a.jpg, and b.jpg's share does not answer.
HARD_TIMES = """
import os, sys, time
def fail(event, arguments):
    if event == "open" and "serve()" in sys.orig_argv[-1] and os.path.exists(__file__ + "~"):
        if "a.jpg" in str(arguments[0]):
            os.kill(os.getpid(), 9)
        if "b.jpg" in str(arguments[0]):
            time.sleep(600)
sys.addaudithook(fail)
"""


def test_a_killed_worker_or_a_stalled_share_leaves_no_lasting_skip(
    library, photos, tmp_path, monkeypatch
):
    in_every_process(monkeypatch, tmp_path, HARD_TIMES)
    monkeypatch.setattr(workers, "PATIENCE_S", 4)
    (tmp_path / "sitecustomize.py~").touch()
    killed, stalled = library.index(photos).skipped
    assert "memory" in killed.reason and "did not answer" in stalled.reason
    (tmp_path / "sitecustomize.py~").unlink()
    monkeypatch.setattr(workers, "PATIENCE_S", 60)
    report = library.index()
    assert (counts(report), report.skipped) == ({"added": 2, "unchanged": 2}, [])


def test_a_drive_unplugged_mid_run_loses_and_blames_nothing(library, many, tmp_path):
    folder = shutil.copytree(many[0], tmp_path / "drive")

    def unplug(progress):
        if progress.task.startswith("Indexing") and folder.exists():
            folder.rename(tmp_path / "away")

    assert library.index(folder, progress=unplug).skipped == []
    (tmp_path / "away").rename(folder)
    library.index()
    assert len(indexed(library)) == 90
