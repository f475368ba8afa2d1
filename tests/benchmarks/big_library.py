"""Write a library of made-up pictures in the real format: big_library.py DIR COUNT

Codes come in clusters, as those of real pictures do. The pictures' folder does not exist, so the
library takes it for offline.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from whyalike.engine import Library
from whyalike.engine.encodings.built_in.regions import PARTS
from whyalike.engine.encodings.patches import GRID
from whyalike.engine.lanes import REGIONS_LANE
from whyalike.engine.media.file_types import Facts
from whyalike.engine.media.thumbnail import encode_thumbnail
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.records import Record, Stamp
from whyalike.engine.store.writer import open_writer

BATCH = 1 << 15
CLUSTER = 32
FOLDER = 500


def made_up_codes(random, count, width):
    def bits(rows):
        return np.frombuffer(random.bytes(rows * width), np.uint8).reshape(rows, width)

    centres = bits(count // CLUSTER + 1)[random.integers(count // CLUSTER + 1, size=count)]
    return centres ^ (bits(count) & bits(count))


def made_up_thumbnails(random, count):
    """Small, so that a million fit on any disk."""
    corners = random.integers(256, size=(count, 3, 4, 3), dtype=np.uint8)
    return [encode_thumbnail(each.repeat(16, 0).repeat(16, 1)) for each in corners]


def empty_file(path):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "wb").close()
    return Stamp.of(os.stat(path))


def write_library(path, count, with_files=False):
    """Returns the pictures' folder. `with_files` fills it with empty files, to time a rescan."""
    random = np.random.default_rng(count)
    with Library.open(path) as library:
        path, encodings = library.path, [lane.current for lane in library.views.values()]
        encodings += filter(None, [library._lanes.regions()])
    root = os.fsencode(path.with_name("made-up pictures") / "x")[:-1]
    thumbnails = made_up_thumbnails(random, 251)
    with open_writer(Catalogue(path)) as writer:
        with writer.transaction():
            writer.set_folders({**writer.catalogue.folders(), root: []})
        for start in range(0, count, BATCH):
            numbers = range(start, min(start + BATCH, count))
            codes = {e.name: made_up_codes(random, len(numbers), e.record.width) for e in encodings}
            if REGIONS_LANE in codes:
                codes[REGIONS_LANE][:, -(GRID**2) :] %= PARTS  # These bytes name a part each.
            records = []
            for index, number in enumerate(numbers):
                taken = 1.1e9 + number * 600.0
                file = os.path.join(root, b"%05d" % (number // FOLDER), b"IMG_%07d.jpg" % number)
                records.append(
                    Record(
                        file,
                        empty_file(file) if with_files else Stamp(4_000_000, taken, taken, number),
                        fingerprint=number.to_bytes(16),
                        facts=Facts(4000, 3000, taken),
                        thumbnails=[thumbnails[number % len(thumbnails)]],
                        codes={name: [each[index]] for name, each in codes.items()},
                    )
                )
            writer.commit(records)
    return os.fsdecode(root)


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2].isdecimal():
        sys.exit(__doc__)
    began = time.perf_counter()
    write_library(Path(sys.argv[1]), int(sys.argv[2]))
    print(f"Wrote {int(sys.argv[2]):,} pictures in {time.perf_counter() - began:.1f} s.")
