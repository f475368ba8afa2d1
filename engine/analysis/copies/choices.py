"""What the user has decided about copies. It is kept in the library."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

from ...store import paths
from ...store.catalogue import Catalogue
from ...store.records import Item

_SETTING = "copies"


@dataclass(frozen=True)
class Choices:
    kept_files: list[str] = field(default_factory=list)
    preferred_folders: list[str] = field(default_factory=list)
    # Pairs of lists of contents: nothing in the one is a copy of anything in the other.
    not_copies: list[list[list[str]]] = field(default_factory=list)

    @classmethod
    def load(cls, catalogue: Catalogue) -> Choices:
        return cls(**catalogue.setting(_SETTING, {}))

    def save(self, catalogue: Catalogue) -> None:
        catalogue.save_setting(_SETTING, asdict(self))

    def keeping(self, file: Item, in_place_of: Iterable[Item]) -> Choices:
        others = {file.path, *(item.path for item in in_place_of)}
        return replace(
            self, kept_files=[*(p for p in self.kept_files if p not in others), file.path]
        )

    def preferring(self, folder: str) -> Choices:
        """The folder that was preferred last counts most."""
        folder = paths.shown(paths.directory_key(folder))
        others = (other for other in self.preferred_folders if other != folder)
        return replace(self, preferred_folders=[folder, *others])

    def parting(self, these: Iterable[Item], those: Iterable[Item]) -> Choices:
        sides = [sorted(set(map(_content, items))) for items in (these, those)]
        return replace(self, not_copies=[*self.not_copies, sides])

    def keeps(self, item: Item) -> bool:
        return item.path in self._kept

    def preference(self, item: Item) -> int:
        """0 in the folder that is preferred most, and highest outside them all."""
        folders = [os.path.join(folder, "") for folder in self.preferred_folders]
        ranks = (rank for rank, folder in enumerate(folders) if item.path.startswith(folder))
        return next(ranks, len(folders))

    def parts(self, first: Item, second: Item) -> bool:
        sides = self._sides.get(_content(first), ())
        return any(
            (number, 1 - side) in self._sides.get(_content(second), ()) for number, side in sides
        )

    @cached_property
    def _kept(self) -> set[str]:
        return set(self.kept_files)

    @cached_property
    def _sides(self) -> dict[str, set[tuple[int, int]]]:
        sides = defaultdict(set)
        for number, pair in enumerate(self.not_copies):
            for side, contents in enumerate(pair):
                for content in contents:
                    sides[content].add((number, side))
        return sides


def _content(item: Item) -> str:
    """By content, so that the choice follows a file that moves."""
    return item.fingerprint.hex() or item.path
