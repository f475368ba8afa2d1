"""Which pictures of DATA are for training, which choose the checkpoint, and which are the test."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..media.file_types import is_video
from ..media.walk import Exclusions, walk
from ..runtime.arrays import Ids
from ..runtime.errors import WhyalikeError
from . import idx

Source = str | NDArray[np.uint8]  # A file, or a grey picture from an IDX file.

_MOST_VALIDATION = 100  # Pictures of one class. More would only slow each check down.


@dataclass(frozen=True, slots=True)
class Part:
    sources: list[Source]
    labels: Ids

    def take(self, indices: Ids) -> Part:
        return Part([self.sources[index] for index in indices], self.labels[indices])


@dataclass(frozen=True, slots=True)
class Splits:
    classes: list[str]
    train: Part
    validation: Part
    test: Part


def split(folder: Path, seed: int, pictures: int | None) -> Splits:
    """`pictures` limits the training part. Smaller limits give subsets of larger ones."""
    if not folder.is_dir():
        raise WhyalikeError(f"There is no folder {folder}.")
    classes, parts = _idx_parts(folder) if idx.holds_idx(folder) else _folder_parts(folder)
    random = np.random.default_rng(seed)
    train, held_out = parts[0], parts[1:]
    if not held_out:
        train, test = _hold_out_tenth(train, random, most=len(train.labels))
        held_out = [test]
    if len(held_out) == 1:
        train, validation = _hold_out_tenth(train, random, most=_MOST_VALIDATION)
        held_out = [validation, *held_out]
    if pictures is not None:
        if not len(classes) <= pictures <= len(train.labels):
            raise WhyalikeError(
                f"Cannot train on {pictures:,} pictures of {folder}: choose from {len(classes):,},"
                f" one for each class, to {len(train.labels):,}."
            )
        turns = np.argsort(_places_in_class(train.labels, random), kind="stable")
        train = train.take(turns[:pictures])
    return Splits(classes, train, *held_out)


def _hold_out_tenth(part: Part, random: np.random.Generator, most: int) -> tuple[Part, Part]:
    """Of each class, at least one picture goes and at least one stays; a lone picture stays."""
    counts = np.bincount(part.labels)
    going = np.minimum(np.clip(np.rint(counts / 10), 1, most), counts - 1)
    goes = _places_in_class(part.labels, random) < going[part.labels]
    return part.take(np.flatnonzero(~goes)), part.take(np.flatnonzero(goes))


def _places_in_class(labels: Ids, random: np.random.Generator) -> Ids:
    """Each picture's place, from 0, in a random order of its class."""
    order = np.lexsort((random.random(len(labels)), labels))
    places = np.empty_like(labels)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return places


def _idx_parts(folder: Path) -> tuple[list[str], list[Part]]:
    parts = [idx.read_part(folder, name) for name in ("train", "t10k")]
    values = np.unique(np.concatenate([labels for _, labels in parts]))
    if len(values) < 2:
        raise WhyalikeError(f"{folder} has only one class. Training needs at least two.")
    return [str(value) for value in values], [
        Part(list(pictures), np.searchsorted(values, labels)) for pictures, labels in parts
    ]


def _folder_parts(folder: Path) -> tuple[list[str], list[Part]]:
    """The training part, then those of val/ and test/ that are there."""
    roots = [folder]
    if (folder / "train").is_dir():
        held_out = [folder / name for name in ("val", "test") if (folder / name).is_dir()]
        # Beside other classes, "train" is the one with the locomotives.
        if held_out or list(_class_files(folder)) == ["train"]:
            roots = [folder / "train", *held_out]
    listings = [_class_files(root) for root in roots]
    classes = sorted(listings[0])
    if len(classes) < 2:
        raise WhyalikeError(
            f"Training needs at least two classes, a folder of pictures for each, and {roots[0]}"
            f" has {'only one' if classes else 'none'}."
        )
    for name in classes:
        if not listings[0][name]:
            raise WhyalikeError(f"The class folder {roots[0] / name} has no pictures.")
    return classes, [
        _part(root, files, classes) for root, files in zip(roots, listings, strict=True)
    ]


def _part(root: Path, files: dict[str, list[str]], classes: list[str]) -> Part:
    if unknown := sorted(files.keys() - classes):
        raise WhyalikeError(f"The class {root / unknown[0]} has no folder in train.")
    return Part(
        [path for name in classes for path in sorted(files.get(name, []))],
        np.repeat(np.arange(len(classes)), [len(files.get(name, [])) for name in classes]),
    )


def _class_files(root: Path) -> dict[str, list[str]]:
    """The pictures anywhere below each folder in `root`."""
    start = os.path.join(os.fsencode(root.resolve()), b"")
    exclusions = Exclusions(start, ())
    files: dict[str, list[str]] = {}
    for listing in walk(start, exclusions, (), ()):
        directory = os.fsdecode(listing.path)
        if listing.problem:
            raise WhyalikeError(f"{directory}: {listing.problem}.")
        if listing.path != start:
            name = os.fsdecode(listing.path[len(start) :]).split(os.sep)[0]
            paths = (directory + os.fsdecode(file) for file in listing.media())
            files.setdefault(name, []).extend(path for path in paths if not is_video(path))
    return files
