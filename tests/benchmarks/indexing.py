"""Indexing against rclip, rescanning against a bare walk, and the disk that a picture takes."""

import os
import shutil

import peer
import report
from big_library import write_library
from processes import weigh_whyalike, whyalike

from whyalike.engine import Library

SMALL_COUNT = 1000
CAMERA_COUNT = 400
RESCAN_COUNT = 100_000


def distinct_copies(name, sources, count):
    """Each ends in its own bytes, since rclip skips identical files."""
    folder = report.WORK / f"{name}-{count}"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        source = sources[number % len(sources)]
        if not (path := folder / f"{number}{source.suffix.lower()}").exists():
            path.write_bytes(source.read_bytes() + b"%d" % number)
    return folder


def against_rclip(work, folder, target):
    library = report.WORK / "indexed.whyalike"
    shutil.rmtree(library, ignore_errors=True)
    ours, megabytes = weigh_whyalike("index", folder, "--device", "cpu", "--library", library)
    peer.forget()
    theirs = report.seconds(lambda: peer.run(folder, folder / "0.jpg"), repeats=1)
    with Library.open(library) as opened:
        count = opened.info().pictures
    assert count == peer.indexed() == len(os.listdir(folder))
    report.faster_than(f"Index {count:,} {work}, whole process", ours, "rclip", theirs, target)
    report.at_most("… memory, with the workers", megabytes, 1500, "MB")
    return library, count


def disk(library, count):
    thumbnails = (library / "thumbnails.sqlite").stat().st_size
    rest = [library / "catalogue.sqlite", *(library / "shards").iterdir()]
    report.at_most("… disk a picture", sum(p.stat().st_size for p in rest) / count / 1e3, 1.5, "KB")
    report.at_most("… disk a thumbnail", thumbnails / count / 1e3, 12, "KB")


def bare_walk(folder):
    for entry in os.scandir(folder):
        if entry.is_dir():
            bare_walk(entry.path)
        else:
            entry.stat()


def rescan(count):
    path = report.WORK / f"rescan-{count}" / "library"
    shutil.rmtree(path.parent, ignore_errors=True)
    folder = write_library(path, count, with_files=True)
    with Library.open(path) as library:
        assert library.index().unchanged == count
        ours = report.seconds(library.index)
    walk = report.seconds(lambda: bare_walk(folder))
    whole = report.seconds(lambda: whyalike("index", "--library", path))
    shutil.rmtree(path.parent)
    return ours, whole, walk


def run(data):
    peer.install()
    small = sorted(p for name in ("caltech101", "flowers17") for p in (data / name).rglob("*.jpg"))
    small = distinct_copies("small", small[::2], SMALL_COUNT)
    disk(*against_rclip("small pictures", small, 3.5))
    camera = distinct_copies("camera", sorted((data / "camera").iterdir()), CAMERA_COUNT)
    against_rclip("camera photos", camera, 4)


def run_rescan():
    ours, whole, walk = rescan(RESCAN_COUNT)
    work = f"Rescan {RESCAN_COUNT:,} unchanged files"
    report.within(f"{work}, Python", ours, "bare walk", walk, 3)
    report.within(f"{work}, whole process", whole, "bare walk", walk, 3)
    report.within("… against a tenth as many", ours, "a tenth", rescan(RESCAN_COUNT // 10)[0], 11)
