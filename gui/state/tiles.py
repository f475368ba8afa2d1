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
    """Tiles for a grid in which a gap or a new line parts each group from the last."""
    tiles: list[Tile | None] = []
    for group in groups:
        if column := len(tiles) % columns:
            tiles += [None] * (1 if column + 1 + len(group) <= columns else columns - column)
        tiles += [Tile(item, best_copy=group[0]) for item in group]
    return tiles
