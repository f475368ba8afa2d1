"""What a grid shows in each place, where the places lie, and which tiles are selected."""

import math
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from whyalike.engine import Item

GAP = 8


@dataclass(frozen=True, slots=True)
class Tile:
    item: Item
    stacked: tuple[str, ...] = ()  # Paths of the other pictures in the stack that it leads.
    in_open_stack: bool = False
    best_copy: Item | None = None  # Of its group of copies.
    group: range = range(0)  # The places of that group.
    is_marked_same: bool = False  # Geometry has confirmed it, but it has yet to move.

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


@dataclass(frozen=True)
class Layout:
    """Square pictures, each with a footer, stretched so that the columns fill the width.

    A section begins on a line of its own, under room for a heading.
    """

    columns: int
    side: int
    footer: int
    sections: tuple[int, ...] = ()  # Their first places, from 0 upwards.
    heading: int = 0  # Its height.

    @classmethod
    def fit(cls, width: int, wanted_side: int, footer: int) -> Layout:
        columns = max(1, round((width - GAP) / (wanted_side + GAP)))
        return cls(columns, max(GAP, (width - GAP) // columns - GAP), footer)

    @property
    def line_height(self) -> int:
        return self.side + self.footer + GAP

    @cached_property
    def _starts(self) -> tuple[list[int], list[int]]:
        """Each section's first place, and the top of its first line."""
        places, tops = [0], [GAP + self.heading * bool(self.sections)]
        for place in self.sections[1:]:
            lines = math.ceil((place - places[-1]) / self.columns)
            places.append(place)
            tops.append(tops[-1] + lines * self.line_height + self.heading)
        return places, tops

    def height(self, count: int) -> int:
        return self.corner(count - 1)[1] + self.line_height if count else GAP

    def corner(self, place: int) -> tuple[int, int]:
        places, tops = self._starts
        section = bisect_right(places, place) - 1
        line, column = divmod(place - places[section], self.columns)
        return GAP + column * (self.side + GAP), tops[section] + line * self.line_height

    def line_at(self, y: int) -> range:
        """The places of the last line that begins at or above `y`, or else of the first."""
        places, tops = self._starts
        section = max(bisect_right(tops, y) - 1, 0)
        first = places[section] + max(y - tops[section], 0) // self.line_height * self.columns
        if section + 1 == len(places):
            return range(first, first + self.columns)
        end = places[section + 1]
        first -= self.columns * (first >= end)  # The next heading lies there.
        return range(first, min(first + self.columns, end))

    def place_at(self, x: int, y: int) -> int | None:
        line, (column, across) = self.line_at(y), divmod(x - GAP, self.side + GAP)
        down = y - self.corner(line.start)[1]
        on_tile = across < self.side and 0 <= down < self.side + self.footer
        return line[column] if on_tile and 0 <= column < len(line) else None

    def places_between(self, top: int, bottom: int, count: int) -> range:
        first = self.line_at(top + GAP).start
        return range(min(first, count), min(self.line_at(bottom + GAP).stop, count))

    def below(self, place: int, lines: int) -> int:
        """The nearest place so many lines further down, or up."""
        x, y = self.corner(place)
        line = self.line_at(y)
        for _ in range(abs(lines)):
            line = self.line_at(self.corner(line.stop if lines > 0 else max(line.start - 1, 0))[1])
        return line[min((x - GAP) // (self.side + GAP), len(line) - 1)]


class Tiles(Protocol):
    """None is a gap, or a picture that is still being read."""

    def __len__(self) -> int: ...
    def __getitem__(self, place: int, /) -> Tile | None: ...


class Selection:
    """Remembers pictures rather than places, because a lane can reorder while they are selected."""

    def __init__(self) -> None:
        self.tiles: Tiles = []
        self.place: int | None = None  # Where the keyboard is.
        self._anchor = 0
        self._items: dict[int, Item] = {}
        self._awaits_tile = False

    def tile(self, place: int | None) -> Tile | None:
        return self.tiles[place] if place is not None and place < len(self.tiles) else None

    @property
    def current(self) -> Tile | None:
        return self.tile(self.place)

    @property
    def items(self) -> list[Item]:
        return list(self._items.values())

    def holds(self, tile: Tile) -> bool:
        return tile.item.row in self._items

    def show(self, tiles: Tiles, reordered: bool) -> None:
        current, self.tiles = self.current, tiles
        if self._awaits_tile and self.place is not None:
            self.select(self.place)
        elif reordered and self._items:
            found = {tile.item.row: place for place, tile in self._tiles(range(len(tiles)))}
            self.place = found.get(current.item.row) if current else None
            self._items = self._items_at(found[row] for row in self._items if row in found)

    def clear(self) -> None:
        self.place, self._items, self._awaits_tile = None, {}, False

    def select(self, place: int) -> None:
        self.place = self._anchor = place
        self._items = self._items_at([place])
        self._awaits_tile = not self._items

    def toggle(self, place: int) -> None:
        self.place = self._anchor = place
        for row, item in self._items_at([place]).items():
            if self._items.pop(row, None) is None:
                self._items[row] = item

    def extend_to(self, place: int) -> None:
        self.place = place
        self._items = self._items_at(range(min(place, self._anchor), max(place, self._anchor) + 1))

    def select_places(self, places: Iterable[int]) -> None:
        self._items = self._items_at(places)

    def _tiles(self, places: Iterable[int]) -> list[tuple[int, Tile]]:
        return [(place, tile) for place in places if (tile := self.tile(place))]

    def _items_at(self, places: Iterable[int]) -> dict[int, Item]:
        return {tile.item.row: tile.item for _, tile in self._tiles(places)}
