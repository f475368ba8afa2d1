"""Labelled sets made of codes alone, so that evaluation is tested without pictures."""

import numpy as np

from whyalike.engine.evaluation.indexed import IndexedSet
from whyalike.engine.evaluation.labels import Label, Labelled
from whyalike.engine.evaluation.trial import FileCodes


def classes_of(sizes):
    """Labels by path, for classes of the given sizes."""
    return {
        f"/set/{name:04}/{number:04}.jpg": Label(f"class {name}")
        for name, size in enumerate(sizes)
        for number in range(size)
    }


def indexed_set(labels, codes):
    """`codes` is by view and then by path: a (frames, width) array."""
    labelled = Labelled.of("/set", labels, 0)
    stacked = {
        view: np.concatenate([by_path[path] for path in labelled.paths])
        for view, by_path in codes.items()
    }
    frames = [len(next(iter(codes.values()))[path]) for path in labelled.paths]
    weights = dict.fromkeys(codes, 1 / len(codes))
    recipes = {view: f"recipe of {view}" for view in codes}
    return IndexedSet(labelled, FileCodes(stacked, np.cumsum([0, *frames])), weights, recipes)


def noisy_codes(labels, flips, seed=0, bits=128, frames=lambda path: 1):
    """In each view, a file's code is its class's with the share `flips[view]` of bits flipped."""
    random = np.random.default_rng(seed)
    names = sorted({label.name for label in labels.values()})
    codes = {}
    for view, share in flips.items():
        centres = {name: random.random(bits) < 0.5 for name in names}
        codes[view] = {
            path: np.packbits(
                centres[label.name] ^ (random.random((frames(path), bits)) < share), axis=1
            )
            for path, label in labels.items()
        }
    return codes
