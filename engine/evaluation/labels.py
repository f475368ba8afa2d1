"""Which files of a folder are each other's right answers."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..media.walk import Exclusions, walk
from ..runtime.arrays import Ids, Mask
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from ..store.paths import directory_key, shown
from .spreadsheet import labels_from_csv


class Label(NamedTuple):
    name: str
    source: str | None = None  # Files cut from one source never answer each other.
    is_query: bool = False  # The set's own protocol queries with such files only.


class _NameRule(NamedTuple):
    example: str
    stem: str  # A regular expression.
    label: Callable[[re.Match[str]], Label]


_NAME_RULES = {
    "flowers17": _NameRule(
        "image_0001.jpg", r"image_(\d+)", lambda name: Label(str((int(name[1]) - 1) // 80))
    ),
    "ukbench": _NameRule(
        "ukbench00000.jpg", r"ukbench(\d+)", lambda name: Label(str(int(name[1]) // 4))
    ),
    "holidays": _NameRule(
        "100000.jpg", r"(\d{4})(\d\d)", lambda name: Label(name[1], is_query=name[2] == "00")
    ),
    "ucf": _NameRule(
        "v_Archery_g01_c01.avi", r"v_((.+)_g\d+)_c\d+", lambda name: Label(name[2], name[1])
    ),
}
RULES = ("folders", *_NAME_RULES)


@dataclass(frozen=True)
class Labelled:
    """Labelled files in a fixed random order, which the arrays share.

    Ties and samples follow this order. File order would give the labels away.
    """

    folder: str
    labels: Mapping[str, Label]  # By path.
    paths: list[str]
    class_names: list[str]
    classes: Ids
    sources: Ids
    is_query: Mask
    left_out: int

    @classmethod
    def of(cls, folder: str, labels: Mapping[str, Label], left_out: int) -> Labelled:
        paths = shuffled(list(labels))
        ordered = [labels[path] for path in paths]
        class_names, classes = _numbered([label.name for label in ordered])
        if len(class_names) < 2:
            found = f"only the class {class_names[0]!r}" if labels else "no labelled pictures"
            raise WhyalikeError(f"{folder} has {found}: measuring needs at least two classes.")
        _, sources = _numbered([labels[path].source or path for path in paths])
        is_query = np.array([label.is_query for label in ordered])
        return cls(folder, labels, paths, class_names, classes, sources, is_query, left_out)

    def only(self, paths: Sequence[str]) -> Labelled:
        left_out = self.left_out + len(self.paths) - len(paths)
        return Labelled.of(self.folder, {path: self.labels[path] for path in paths}, left_out)


def list_folder(folder: StrPath) -> tuple[str, list[str]]:
    """The folder's real path, and the pictures and videos that indexing would find below it."""
    root = directory_key(folder)
    if not os.path.isdir(root):
        raise WhyalikeError(f"There is no folder {os.fspath(folder)}.")
    listings = walk(root, Exclusions(root, ()), (), ())
    files = [os.fsdecode(listing.path + name) for listing in listings for name in listing.media()]
    if not files:
        raise WhyalikeError(f"Found no pictures or videos in {os.fspath(folder)}.")
    return shown(root), files


def label_folder(folder: StrPath, rule: str = "folders", column: str | None = None) -> Labelled:
    """Label the files of `folder` by one of `RULES`, or from the CSV file that `rule` names."""
    folder, files = list_folder(folder)
    if rule not in RULES:
        names = labels_from_csv(_find_table(rule, folder), column, folder, files)
        labels = {path: Label(name) for path, name in names.items()}
        nothing = f"{rule} labels no picture."
    elif column is not None:
        raise WhyalikeError("--column needs a CSV file as --labels.")
    elif rule == "folders":
        labels = _by_folder(folder, files)
        nothing = (
            f"{folder} has no sub-folders of pictures to take labels from: "
            "put each class in one, or give --labels."
        )
    else:
        labels = _by_name(_NAME_RULES[rule], files)
        nothing = f"No file in {folder} has a {rule} name, such as {_NAME_RULES[rule].example}."
    if not labels:
        raise WhyalikeError(nothing)
    return Labelled.of(folder, labels, len(files) - len(labels))


def shuffled(paths: Sequence[str]) -> list[str]:
    """`paths` in a random order that is the same in every run."""
    ordered = sorted(paths)
    return [ordered[at] for at in np.random.default_rng(0).permutation(len(ordered))]


def _find_table(name: str, folder: str) -> Path:
    for table in (Path(name).expanduser(), Path(folder, name)):
        if table.is_file():
            return table
    raise WhyalikeError(f"The labels {name!r} are neither a CSV file nor {', '.join(RULES)}.")


def _by_folder(folder: str, files: Sequence[str]) -> dict[str, Label]:
    """The class is the sub-folder directly below `folder`, however deep the file lies."""
    parts = {path: path.removeprefix(os.path.join(folder, "")).split(os.sep) for path in files}
    return {path: Label(names[0]) for path, names in parts.items() if len(names) > 1}


def _by_name(rule: _NameRule, files: Sequence[str]) -> dict[str, Label]:
    names = {path: re.fullmatch(rule.stem, Path(path).stem, re.IGNORECASE) for path in files}
    return {path: rule.label(name) for path, name in names.items() if name}


def _numbered(names: Sequence[str]) -> tuple[list[str], Ids]:
    """The distinct names in order of first appearance, and where each name stands among them."""
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
    return list(numbers), ids
