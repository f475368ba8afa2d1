"""The whole collection, newest first. A click searches."""

from ...state.session import Session
from ..bridge import follow, listen
from ..thumbnails import Thumbnails
from ..tile_grid import TileGrid


class CollectionGrid(TileGrid):
    selects_many = False
    searches_on_click = True

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session, thumbnails, "Collection")
        collection = session.collection
        self.looked_at.connect(collection.look_at)
        listen(self, collection.restarted, self.start_over)
        follow(self, self._show, collection.changed)

    def dock(self, in_sidebar: bool) -> None:
        self.on_chrome = in_sidebar
        self.magnification = 0.75 if in_sidebar else 1.4

    def _show(self) -> None:
        self.show_tiles(self.session.collection, reordered=False)
        self.selection_changed.emit()
