"""Finding crops, objects and logos inside photos, and how long that takes among 200,000."""

import shutil
import statistics
import time

import numpy as np
import report
from big_library import write_library
from PIL import Image, ImageStat

from support.pasting import index_with_regions, logo, overlap, paste
from whyalike.engine import Library, Query

WORK = report.WORK / "inside"
EACH, LOGOS, LARGE = 50, 10, 200_000
SIDE = 0.32  # Of a photo's, so a tenth of its area.


def make_sets(data):
    """Gives the queries by kind, each with the boxes of its right answers by path."""
    random, queries = np.random.default_rng(7), {"Crops": {}, "Objects": {}, "A logo": {}}
    scenes, things = (sorted((data / name).glob("*.jpg")) for name in ("holidays", "ukbench"))
    (WORK / "photos").mkdir(parents=True)
    for number, scene in enumerate(random.permutation(scenes)):
        photo, path = Image.open(scene), str(WORK / "photos" / scene.name)
        query, width = WORK / f"{number}.jpg", round(SIDE * max(photo.size))
        if number < EACH:
            box = paste(photo, Image.open(things[4 * number]), width, random)
            shutil.copy(things[4 * number + 1], query)
            queries["Objects"][query] = {path: box}
        elif number < 2 * EACH:
            size = np.rint(SIDE * np.array(photo.size)).astype(int)
            corners = random.integers(photo.size - size, size=(3, 2))
            crops = {(*at, *size): photo.crop(np.r_[at, at + size].tolist()) for at in corners}
            box = max(crops, key=lambda box: ImageStat.Stat(crops[box].convert("L")).stddev[0])
            crops[box].save(query, quality=75)
            queries["Crops"][query] = {path: box}
        elif number < 2 * EACH + LOGOS:
            logo().save(query := WORK / "logo.png")
            box = paste(photo, logo(), photo.width // 5, random)
            queries["A logo"].setdefault(query, {})[path] = box
        photo.save(path, quality=90)
    return queries


def quality(library, queries, state):
    for kind, asked in queries.items():
        first, ten, boxed = [], [], []
        for query, answers in asked.items():
            hits = library.search(Query(like=query, inside=True)).fused(top=10, confirm=True)
            right = [hit for hit in hits if hit.path in answers]
            first.append(hits[0].path in answers)
            ten.append(len(right) / len(answers))
            boxed += [overlap(hit.box, answers[hit.path]) >= 0.4 for hit in right]
        shares = (f"{100 * np.mean(each or [0]):.0f}%" for each in (first, ten, boxed))
        print("| {}, {} | first {}; in the top ten {}; boxed {} | | |".format(kind, state, *shares))


def speed(library, queries):
    library.warm_up()
    first, confirmed = [], []
    for query in queries:
        start = time.perf_counter()
        ranking = library.search(Query(like=query, inside=True))
        ranking.fused(top=48)
        first.append(time.perf_counter() - start)
        ranking.fused(top=48, confirm=True)
        confirmed.append(time.perf_counter() - start)
    work = f"Inside {library.info().pictures:,} pictures"
    report.at_most(f"{work}: first results", 1000 * statistics.median(first), 1000, "ms")
    report.at_most("… the first time, which loads the region codes", 1000 * first[0], 3000, "ms")
    report.at_most("… confirmed ones", 1000 * statistics.median(confirmed), 3000, "ms")


def run(data):
    shutil.rmtree(WORK, ignore_errors=True)
    queries = make_sets(data)
    with Library.open(WORK / "library") as library:
        library.index(WORK / "photos")
        quality(library, queries, "without the deep pass")
        index_with_regions(library)
        quality(library, queries, "with it")
    write_library(WORK / "library", LARGE)
    with Library.open(WORK / "library") as library:
        speed(library, list(queries["Objects"])[:9])
