"""How well and how quickly copies are found.

Quality: UKBench and Holidays, whose groups are other shots of one scene. A photo in four gets an
identical file and a smaller copy, and every second one an edit.
Speed: a made-up library in which one picture in ten has a copy and one in ten a second shot.
"""

import itertools
import os
import random
import shutil
import time
from collections import Counter

import cv2
import numpy as np
import psutil
import report
import xxhash
from big_library import made_up_codes
from PIL import Image

from support import edits
from support.programs import PROGRAMS
from whyalike.engine import Library
from whyalike.engine.media.file_types import Facts
from whyalike.engine.media.thumbnail import encode_thumbnail
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.records import Record, Stamp
from whyalike.engine.store.writer import open_writer

WORK = report.WORK / "duplicates"
BATCH = 5000
SIZE = (256, 192)
TASKS_THAT_READ_FILES = (
    "Reading files that seem the same",
    "Comparing files",
    "Looking for the originals",
)


def write_copies(originals, folder):
    """Returns each copy's original and how it was made, by its path."""
    folder.mkdir(parents=True)
    made, rng = {}, random.Random(0)

    def new_path(original, kind, way):
        path = folder / f"{original.stem}-{way}.jpg"
        made[str(path)] = str(original), kind, way
        return path

    for original, program in zip(originals[1::4], itertools.cycle(PROGRAMS)):
        shutil.copy(original, new_path(original, "identical", "identical"))
        smaller = new_path(original, "smaller", program.__name__)
        program(original, smaller, rng.uniform(0.35, 0.8), rng.randint(60, 92))
    for original, edit in zip(originals[::2], itertools.cycle(edits.CHANGES)):
        edited = edit(Image.open(original).convert("RGB"), rng)
        edited.save(new_path(original, "edit", edit.__name__), quality=88)
    return made


def report_share(what, passed, ways):
    """`passed` is by path."""
    report.at_least(f"{what}, of {len(passed)}", 100 * np.mean(list(passed.values())), 95, "%")
    if missed := Counter(ways[path] for path, has_passed in passed.items() if not has_passed):
        print("Missed:", dict(missed))


def quality(data):
    folders = [data / "ukbench", data / "holidays"]
    originals = sorted(path for folder in folders for path in folder.glob("*.jpg"))
    made = write_copies(originals, WORK / "copies")
    with Library.open(WORK / "quality.whyalike") as library:
        library.index(*folders, WORK / "copies")
        groups = library.duplicates()
    spare = {copy.path for copy in groups.spares}
    leaders = {copy.path: group[0].path for group in groups for copy in group}
    sources = {path: original for path, (original, _, _) in made.items()}
    ways = {path: way for path, (_, _, way) in made.items()}
    of_kind = {k: [p for p in made if made[p][1] == k] for k in ("identical", "smaller", "edit")}

    for kind in ("identical", "smaller"):
        are_spare = {path: path in spare for path in of_kind[kind]}
        report_share(f"{kind.capitalize()} copies that are spare", are_spare, ways)
    grouped = {p: p in leaders and leaders[p] == leaders.get(sources[p]) for p in of_kind["edit"]}
    report_share("Edits grouped with their source", grouped, ways)
    led = {path: leaders[path] == sources[path] for path in grouped if grouped[path]}
    report_share("Grouped edits that their original leads", led, ways)
    report.at_most("Originals called spare", len(spare - made.keys()), 0, "files")
    report.at_most("Edits called spare", len(spare.intersection(grouped)), 0, "files")
    pairs = [
        sources.get(first.path, first.path) == sources.get(second.path, second.path)
        for group in groups
        for first, second in itertools.combinations(group, 2)
    ]
    report.at_least(f"Pairs that are copies, of {len(pairs)}", 100 * np.mean(pairs), 99, "%")


def made_up_pictures(data):
    """Without end. In each ten, 1 is a copy of 0, and 3 a second shot of 2.

    Each is a double exposure of two real photos, so that all differ and yet many lie alike.
    """
    rng = random.Random(0)
    paths = sorted([*data.glob("imagenette/*/*/*"), *data.glob("caltech101/*/*")])
    photos = [np.asarray(Image.open(path).convert("RGB").resize(SIZE)) for path in paths]
    corners = np.float32([(0, 0), (SIZE[0], 0), SIZE, (0, SIZE[1])])
    while True:
        ten = [
            cv2.addWeighted(rng.choice(photos), 0.5, rng.choice(photos), 0.5, 0) for _ in range(10)
        ]
        edit = rng.choice([None, None, edits.resized, rng.choice(edits.EDITS)])
        ten[1] = np.asarray(edit(Image.fromarray(ten[0]), rng)) if edit else ten[0]
        moved = corners + np.float32([(rng.gauss(0, 8), rng.gauss(0, 8)) for _ in corners])
        warp = cv2.getPerspectiveTransform(corners, moved)
        ten[3] = cv2.warpPerspective(ten[2], warp, SIZE, borderMode=cv2.BORDER_REFLECT)
        yield from ten


def made_up_record(number, pixels, codes):
    """A picture's file is its thumbnail. Only those that have a look-alike need one."""
    thumbnail = encode_thumbnail(pixels)
    path = WORK / "made-up" / f"{number // 500:04}" / f"{number:07}.jpg"
    stamp = Stamp(len(thumbnail), 0, 0, number)
    if number % 10 < 4:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(thumbnail)
        stamp = Stamp.of(path.stat())
    return Record(
        os.fsencode(path),
        stamp,
        fingerprint=xxhash.xxh3_128_digest(thumbnail),
        facts=Facts(*pixels.shape[1::-1], None),
        thumbnails=[thumbnail],
        codes={name: [each[number]] for name, each in codes.items()},
    )


def write_library(path, count, data):
    """An eighth of the bits differ in the codes of a copy, and of a second shot."""
    generator = np.random.default_rng(count)
    with Library.open(path) as library:
        codes = {
            v.current.name: made_up_codes(generator, count, v.bits // 8)
            for v in library.views.values()
        }
    for each, first in itertools.product(codes.values(), (0, 2)):
        noise = generator.integers(256, size=(3, *each[first::10].shape), dtype=np.uint8)
        each[first + 1 :: 10] = each[first::10] ^ np.bitwise_and.reduce(noise)
    pictures = made_up_pictures(data)
    with open_writer(Catalogue(path)) as writer:
        for start in range(0, count, BATCH):
            numbers = range(start, min(start + BATCH, count))
            writer.commit([made_up_record(number, next(pictures), codes) for number in numbers])


class TaskClock:
    """Hears the progress of a search, and adds up each task's wall and CPU seconds."""

    def __init__(self):
        self.seconds, self._task, self._since = {}, "Starting", self._now()

    def __call__(self, progress):
        if progress.task != self._task:
            self.stop()
            self._task = progress.task

    def stop(self):
        now = self._now()
        self.seconds[self._task] = self.seconds.get(self._task, 0) + now - self._since
        self._since = now

    @staticmethod
    def _now():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return np.array([time.perf_counter(), sum(sum(p.cpu_times()[:4]) for p in processes)])


def speed(data, count=100_000):
    path = WORK / f"{count}.whyalike"
    write_library(path, count, data)
    with Library.open(path) as library:
        clock = TaskClock()
        groups = library.duplicates(clock)
        clock.stop()
    for task, (wall, cpu) in clock.seconds.items():
        print(f"{task}: {wall:.1f} s, and {cpu:.1f} s of CPU")
    reading = sum(clock.seconds[task][0] for task in TASKS_THAT_READ_FILES)
    rest = sum(wall for wall, _ in clock.seconds.values()) - reading
    numbers = [{int(os.path.basename(copy.path)[:7]) for copy in group} for group in groups]
    found = sum(n + 1 in group for group in numbers for n in group if n % 10 == 0)
    report.at_least(f"Made-up copies found among {count:,}", found / count * 1000, 95, "%")
    report.at_most(f"Copies among {count:,}, plus {reading:.0f} s to read files", rest, 120, "s")


def run(data):
    shutil.rmtree(WORK, ignore_errors=True)
    quality(data)
    speed(data)
