"""How well and how quickly copies are found.

Quality: UKBench and Holidays, whose groups are other shots of one scene, with one edited copy
of every second photo. Recall and precision count pairs within groups.
Speed: made-up libraries in which one picture in ten has a copy and one in ten a second shot.
"""

import itertools
import random
import shutil
import time
from collections import Counter

import numpy as np
import report
from big_library import made_up_codes
from PIL import Image

from support.edits import EDITS, cropped, recompressed
from whyalike.engine import Library
from whyalike.engine.media.file_types import Facts
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.media.thumbnail import encode_thumbnail
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.records import Record, Stamp
from whyalike.engine.store.writer import open_writer

WORK = report.WORK / "duplicates"


def write_copies(originals, folder):
    """Returns each copy's original and edit, by its path."""
    folder.mkdir(parents=True, exist_ok=True)
    copies = {}
    for original, edit in zip(originals, itertools.cycle(EDITS)):
        copy = folder / f"{original.stem}-{edit.__name__}.jpg"
        edited = edit(Image.open(original).convert("RGB"), random.Random(copy.name))
        edited.save(copy, quality=88)
        copies[str(copy)] = str(original), edit.__name__
    return copies


def quality(data):
    folders = [data.resolve() / "ukbench", data.resolve() / "holidays"]
    originals = sorted(path for folder in folders for path in folder.glob("*.jpg"))
    copies = write_copies(originals[::2], WORK / "copies")
    with Library.open(WORK / "quality.whyalike") as library:
        library.index(*folders, WORK / "copies")
        groups = library.duplicates()
    found = {frozenset(p) for g in groups for p in itertools.combinations((i.path for i in g), 2)}
    true = {frozenset((copy, original)): edit for copy, (original, edit) in copies.items()}
    right = len(found & true.keys())
    report.at_least(f"Copies found, of {len(true)}", 100 * right / len(true), 95, "%")
    report.at_least("Pairs found that are copies", 100 * right / len(found), 99, "%")
    print("Missed:", dict(Counter(edit for pair, edit in true.items() if pair not in found)))


def thumbnail_pairs(data):
    """Thumbnails of real photos: with an edited copy of each, and with a second shot of each."""
    photos = [
        decode_picture(path).pixels for path in sorted((data / "ukbench").glob("*.jpg"))[:200]
    ]
    chance = random.Random(0)
    edited = [chance.choice([cropped, recompressed])(Image.fromarray(p), chance) for p in photos]
    plain = [encode_thumbnail(pixels) for pixels in photos]
    copies = list(zip(plain, (encode_thumbnail(np.array(image)) for image in edited), strict=True))
    return copies, list(zip(plain[::2], plain[1::2], strict=True))


def write_library(path, count, data):
    """In each ten, 1 is a copy of 0 and 3 a second shot of 2. An eighth of their bits differ."""
    generator = np.random.default_rng(count)
    copies, shots = thumbnail_pairs(data)
    blank = encode_thumbnail(np.zeros((8, 8, 3), np.uint8))
    with Library.open(path) as library:
        codes = {n: made_up_codes(generator, count, v.width) for n, v in library.views.items()}
    for each, first in itertools.product(codes.values(), (0, 2)):
        noise = generator.integers(256, size=(3, *each[first::10].shape), dtype=np.uint8)
        each[first + 1 :: 10] = each[first::10] ^ np.bitwise_and.reduce(noise)
    records = []
    for number in range(count):
        ten, place = divmod(number, 10)
        thumbnails = (*copies[ten % len(copies)], *shots[ten % len(shots)])
        records.append(
            Record(
                b"/made-up/%07d.jpg" % number,
                Stamp(1, 0, 0, number),
                fingerprint=number.to_bytes(16),
                facts=Facts(4000, 3000, None),
                thumbnails=[thumbnails[place] if place < 4 else blank],
                codes={name: [each[number]] for name, each in codes.items()},
            )
        )
    with open_writer(Catalogue(path)) as writer:
        writer.commit(records)


def seconds_for(count, data):
    path = WORK / f"{count}.whyalike"
    write_library(path, count, data)
    with Library.open(path) as library:
        start = time.perf_counter()
        groups = library.duplicates()
        seconds = time.perf_counter() - start
    report.at_least(f"Made-up copies found among {count:,}", len(groups) / count * 1000, 95, "%")
    return seconds


def run(data):
    shutil.rmtree(WORK, ignore_errors=True)
    quality(data)
    small, large = seconds_for(10_000, data), seconds_for(100_000, data)
    report.at_most("Duplicates among 100,000 pictures", large, 60, "s")
    report.within("Duplicates, ten times the pictures", large, "10,000", small, 11)
