"""What a grid shows in each place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from whyalike.engine import Item


@dataclass(frozen=True, slots=True)
class Tile:
    item: Item
    stacked: tuple[str, ...] = ()  # Paths of the other pictures in the stack that it leads.
    in_open_stack: bool = False
    best_copy: Item | None = None  # Of its group of copies.
    group: range = range(0)  # The places of that group.

    @property
    def is_best_copy(self) -> bool:
        return self.item is self.best_copy

    def shows(self, path: str | None) -> bool:
        return path == self.item.path or (path in self.stacked and not self.in_open_stack)


def stack_tiles(stacks: Sequence[Sequence[Item]], opened: Collection[str]) -> list[Tile]:
    """One tile for each stack, or for each of its pictures if one of their paths is `opened`."""
    tiles = []
    for leader, *others in stacks:
        stacked = tuple(item.path for item in others)
        is_open = bool(others) and any(path in opened for path in (leader.path, *stacked))
        tiles.append(Tile(leader, stacked, is_open))
        if is_open:
            tiles += [Tile(item, in_open_stack=True) for item in others]
    return tiles


def group_tiles(groups: Sequence[Sequence[Item]], columns: int) -> list[Tile | None]:
    """Tiles for a grid in which each group fills a rectangle of its own."""
    tiles: list[Tile | None] = []
    for group in groups:
        if len(tiles) % columns + len(group) > columns:
            tiles += [None] * (-len(tiles) % columns)
        places = range(len(tiles), len(tiles) + len(group))
        tiles += [Tile(item, best_copy=group[0], group=places) for item in group]
        if len(group) > columns:
            tiles += [None] * (-len(tiles) % columns)
    return tiles
