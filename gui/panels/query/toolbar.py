"""History, words, filters and zoom, above the pictures."""

from PySide6.QtWidgets import QFrame, QLineEdit

from ...state import wording
from ...state.contents import ContentsMonitor
from ...state.search import Search
from ..bridge import follow
from ..widgets import STRETCH, IconButton, Menus, row


class Toolbar(QFrame):
    def __init__(self, search: Search, monitor: ContentsMonitor, menus: Menus) -> None:
        super().__init__()
        actions = menus.actions
        self._search, self._monitor = search, monitor
        self.setProperty("role", "chrome")
        self.words = QLineEdit(placeholderText="Describe a picture, then press Enter")
        self.words.setAccessibleName("Words to search by")
        self.words.setAcceptDrops(False)
        self.words.setFixedWidth(300)
        self.words.returnPressed.connect(self._ask_words)
        self.offer = IconButton.for_action("search", actions["Search by words…"])
        self.filters = {
            "Folder": IconButton("folder", "Filter by folder"),
            "Date": IconButton("calendar", "Filter by date"),
            "Kind": IconButton("picture", "Show pictures, videos or both"),
        }
        for name, one in self.filters.items():
            one.setMenu(menus.by_name[name])
        self.unfilter = IconButton.for_action("close", actions["Clear filters"])
        self.setLayout(
            row(
                IconButton.for_action("back", actions["Back"]),
                IconButton.for_action("forward", actions["Forward"]),
                IconButton.for_action("collection", actions["Browse the collection"]),
                self.words,
                self.offer.show_text("Search by words…"),
                STRETCH,
                *self.filters.values(),
                self.unfilter,
                STRETCH,
                IconButton.for_action("copies", actions["Find copies"]).show_text("Find copies"),
                IconButton.for_action("zoom-out", actions["Smaller thumbnails"]),
                IconButton.for_action("zoom-in", actions["Larger thumbnails"]),
                gap=4,
                margins=(8, 3, 8, 5),
            )
        )
        follow(self, lambda: self.words.setText(search.query.text or ""), search.answered)
        follow(self, self._show, search.changed, monitor.changed)

    def _ask_words(self) -> None:
        self._search.edit(text=self.words.text().strip() or None)

    def _show(self) -> None:
        search = self._search
        self.words.setVisible(self._monitor.contents.takes_words)
        self.offer.setVisible(not self._monitor.contents.takes_words)
        for name, text, default in (
            ("Folder", wording.folder_text(search.filter, search.hides_own_folder), "All folders"),
            ("Date", wording.date_text(search.filter), "Any time"),
            ("Kind", wording.kind_text(search.filter), "Pictures and videos"),
        ):
            self.filters[name].show_text(text or default).show_active(bool(text))
        self.unfilter.setVisible(search.is_filtered)
