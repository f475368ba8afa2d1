"""Search from Python against Faiss, and from the command line against rclip."""

import itertools
import shutil
import subprocess
import sys

import big_library
import numpy as np
import peer
import report
from processes import megabytes, whyalike

from whyalike.engine import Library

TOP = 100


def library_of(count):
    path = report.WORK / f"made-up-{count}" / "library"
    if (done := path.with_name("done")).exists():
        return path
    shutil.rmtree(path.parent, ignore_errors=True)
    command = [sys.executable, big_library.__file__, path, str(count)]
    taken = report.seconds(lambda: subprocess.run(command, check=True, capture_output=True), 1)
    report.at_most(f"Write a made-up library of {count:,}", taken, 120, "s")
    done.touch()
    return path


def five_lanes(library, query):
    ranking = library.search(query)
    return [ranking.fused(top=TOP), *(ranking.lane(view, TOP) for view in ranking.views)]


def time_python(library, photo):
    """Seconds for five lanes from stored codes, from a photo, and for new weights."""
    library.warm_up()
    stored = itertools.cycle(item.path for item in library.items(library.collection()[:50]))
    ranking = library.search(photo)
    mixes = ({**ranking.weights(), "rgb": step / 20} for step in itertools.count(1))
    return {
        "five lanes": report.seconds(lambda: five_lanes(library, next(stored)), 21),
        "a photo's five lanes": report.seconds(lambda: five_lanes(library, photo), 9),
        "new weights": report.seconds(lambda: ranking.fused(next(mixes), TOP), 21),
    }


def time_faiss(library):
    import faiss

    snapshot, indexes = library.snapshot(), []
    for name, view in library.views.items():
        index = faiss.IndexBinaryFlat(view.bits)
        for block in snapshot.blocks[name]:
            index.add(block.codes)
        indexes.append((index, np.array(snapshot.blocks[name][0].codes[:1])))
    return report.seconds(lambda: [index.search(query, TOP) for index, query in indexes], 21)


def run(photo, count):
    path, tenth_path = library_of(count), library_of(count // 10)
    with Library.open(path) as library:
        times = time_python(library, photo)
        codes = count * sum(view.bits // 8 for view in library.views.values()) / 1e6
        report.at_most(
            f"Memory beyond the codes, Python, {count:,}", megabytes() - codes, 500, "MB"
        )
        work = f"Five lanes, top {TOP}, {count:,} pictures, Python"
        report.faster_than(work, times["five lanes"], "Faiss's four", time_faiss(library), 1.5)
    report.at_most("… from a 12 MP photo", times["a photo's five lanes"] * 1e3, 200, "ms")
    report.at_most("… fused with new weights", times["new weights"] * 1e3, 16, "ms")
    with Library.open(tenth_path) as library:
        for work, tenth in time_python(library, photo).items():
            report.within(f"… {work}, against a tenth as many", times[work], "a tenth", tenth, 11)
    whole, tenth = (time_command(photo, each) for each in (path, tenth_path))
    report.within("… `whyalike search`, against a tenth as many", whole, "a tenth", tenth, 11)


def time_command(photo, path):
    return report.seconds(lambda: whyalike("search", photo, "--library", path), 7)


def run_command(photo, count=10_000):
    peer.install()
    folder = report.WORK / "empty"
    folder.mkdir(exist_ok=True)
    peer.make_up(folder, photo, count)
    theirs = report.seconds(lambda: peer.run(folder, photo, "-n"), 7)
    work = f"`whyalike search`, whole process, {count:,} pictures"
    report.faster_than(work, time_command(photo, library_of(count)), "`rclip -n`", theirs, 2)
