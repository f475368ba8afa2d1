"""Every picture in the library, newest first. Only the part in view is read."""

import numpy as np

from whyalike.engine import Filter, Ids, Item, Library

from .background import Background
from .events import Emitter
from .tiles import Tile


class Collection:
    def __init__(self, library: Library, background: Background) -> None:
        self.changed = Emitter[[]]()
        self.restarted = Emitter[[]]()
        self._library = library
        self._lister = background.thread("collection")
        self._reader = background.thread("items")
        self._filter = Filter()
        self._rows: Ids = np.empty(0, np.int64)
        self._items: dict[int, Item] = {}
        self._read = range(0)
        self._in_view = range(0)
        self._is_stale = False

    @property
    def busy(self) -> bool:
        return self._lister.busy or self._reader.busy

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, place: int) -> Tile | None:
        item = self._items.get(int(self._rows[place]))
        return Tile(item) if item else None

    def narrow(self, within: Filter) -> None:
        if within != self._filter:
            self._filter = within
            self._lister.cancel()
            self.refresh()
            self.restarted.emit()

    def refresh(self) -> None:
        self._is_stale = self._lister.busy
        if not self._is_stale:
            within = self._filter
            self._lister.submit(lambda: self._library.collection(within), self._list)

    def look_at(self, places: range) -> None:
        self._in_view = places
        if not places or self._reader.busy:
            return
        if places[0] in self._read and places[-1] in self._read:
            return
        margin = len(places)
        around = range(max(places.start - margin, 0), places.stop + margin)
        rows = self._rows[around.start : around.stop]
        self._read = around
        self._reader.submit(lambda: self._library.items(rows), self._keep)

    def _list(self, rows: Ids) -> None:
        self._rows, self._read = rows, range(0)
        if self._is_stale:
            self.refresh()
        self.changed.emit()
        self.look_at(self._in_view)

    def _keep(self, items: list[Item]) -> None:
        self._items = {item.row: item for item in items}
        self.look_at(self._in_view)
        self.changed.emit()
