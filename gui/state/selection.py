"""The tiles that commands act on."""

from collections.abc import Iterable
from typing import Protocol

from whyalike.engine import Item

from .tiles import Tile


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
