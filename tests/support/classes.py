"""Small labelled sets to train on: stripes whose direction and colours tell the class."""

import gzip
import struct

import numpy as np
from PIL import Image

NAMES = ("across", "down")


def stripes(name, random, side=32):
    wave = np.sin(np.arange(side) * random.uniform(0.6, 0.9) + random.uniform(0, 6.3))
    pattern = np.tile(wave, (side, 1)) if name == "down" else np.tile(wave[:, None], (1, side))
    colour = (100, 60, 30) if name == "down" else (30, 60, 100)
    pixels = (1 + pattern[..., None]) * colour + random.uniform(0, 40, (side, side, 3))
    return pixels.astype(np.uint8)


def write_classes(folder, count=20, seed=0, names=NAMES):
    random = np.random.default_rng(seed)
    for name in names:
        (folder / name).mkdir(parents=True)
        for number in range(count):
            Image.fromarray(stripes(name, random)).save(folder / name / f"{number:03}.png")
    return folder


def write_idx(folder, train=40, test=20):
    """The training files are gzipped and the test files are not."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for part, count, pack, suffix in (
        ("train", train, gzip.compress, ".gz"),
        ("t10k", test, bytes, ""),
    ):
        labels = np.arange(count, dtype=np.uint8) % 2
        pictures = np.stack([stripes(NAMES[label], random, 28)[..., 1] for label in labels])
        for kind, array in (("images-idx3", pictures), ("labels-idx1", labels * 7)):
            header = struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape)
            (folder / f"{part}-{kind}-ubyte{suffix}").write_bytes(pack(header + array.tobytes()))
    return folder
