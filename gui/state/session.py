"""One open library, and all that the window knows about it."""

import gc
from collections.abc import Callable, Sequence

from whyalike.engine import Example, Library, Query

from . import queries
from .background import Background
from .collection import Collection
from .contents import ContentsMonitor, LibraryContents
from .copies import CopyReview
from .deep_pass import DeepPass
from .events import Emitter
from .indexing import Indexing
from .lanes import Lanes
from .mix import Mix
from .picks import Picks
from .preferences import Preferences
from .previews import Previews
from .reasons import Reasons
from .search import Search
from .tasks import UserTasks

_TICKS_BETWEEN_LOCK_TRIES = 10


class Session:
    def __init__(
        self,
        library: Library,
        contents: LibraryContents,
        background: Background,
        preferences: Preferences,
    ) -> None:
        self.library = library
        self.background = background
        self.notices = background.notices
        self.preferences = preferences
        self.monitor = ContentsMonitor(library, background, contents)
        self.indexing = Indexing(library, background, preferences)
        self.deep_pass = DeepPass(library, background, self.indexing, self.monitor, preferences)
        self.collection = Collection(library, background)
        self.previews = Previews(library, background)
        self.reasons = Reasons(library, background)
        self.search = Search(library, background, self.previews)
        self.mix = Mix(self._restored_weights())
        self.search.answered.connect(self._follow_query)  # Before the lanes read the mix.
        self.lanes = Lanes(library, background, self.search, self.mix, preferences)
        self.picks = Picks(background, self.search, self.mix, self.lanes)
        self.tasks = UserTasks(background, self.indexing)
        self.copies = CopyReview(library, background, self.tasks, self.indexing)
        self.hovered: str | None = None
        self.hover_changed = Emitter[[]]()
        self._chores = background.thread("chores")
        self._first_query: Query | None = None
        self._ticks = 0
        self._is_warm = False

        self.monitor.changed.connect(self._follow_library)
        self.indexing.finished.connect(self.monitor.refresh)
        self.search.changed.connect(lambda: self.collection.narrow(self.search.filter))
        preferences.changed.connect(self.lanes.update)
        self.collection.changed.connect(self._warm_up)
        self.collection.refresh()
        self.indexing.watch()
        if contents.info.folders:
            self.indexing.rescan()

    @property
    def contents(self) -> LibraryContents:
        return self.monitor.contents

    @property
    def busy(self) -> bool:
        """Whether something on show is about to change."""
        parts = (self.search, self.lanes, self.previews, self.collection, self.picks, self.tasks)
        return any(
            part.busy
            for part in (
                *parts,
                self.lanes.confirmation,
                self.reasons,
                self.copies,
                self.monitor,
                self._chores,
            )
        )

    @property
    def can_pause(self) -> bool:
        """Or resume."""
        return self.indexing.busy or self.indexing.paused or self.deep_pass.meter is not None

    def tick(self) -> None:
        """Called twice a second."""
        self.monitor.poll()
        self._ticks += 1
        if self._ticks % _TICKS_BETWEEN_LOCK_TRIES == 0:
            self.indexing.try_lock_again()

    def ask_like(self, *examples: Example) -> None:
        """While a new library waits for its first pictures, the query waits too."""
        if self.contents.is_empty and (self.indexing.busy or self.monitor.busy):
            self._first_query = Query(like=examples)
        else:
            self.search.ask_like(*examples)

    def add_examples(self, examples: Sequence[Example], like: bool) -> None:
        query = self.search.latest
        if not like and not queries.asks_for_something(query):
            self.notices.warn("Search for something first, then say what it should be less like.")
            return
        for example in examples:
            query = (queries.with_like if like else queries.with_unlike)(query, example)
        self.search.ask(query)

    def hover(self, path: str | None) -> None:
        if path != self.hovered:
            self.hovered = path
            self.hover_changed.emit()

    def make_mix_default(self) -> None:
        weights = self.mix.weights
        self.save(lambda: self.library.save_weights(weights), "These weights are now the default.")

    def save(self, write: Callable[[], object], confirmation: str) -> None:
        """Change one of the library's settings."""

        def confirm(_: object) -> None:
            self.monitor.refresh()
            self.notices.tell(confirmation)

        self._chores.submit(write, confirm)

    def stop(self) -> None:
        """Returns at once; `close` then does the waiting, on any thread."""
        self.preferences.changed.disconnect(self.lanes.update)
        self.preferences.mixes[str(self.library.path)] = {
            "default": self.contents.default_weights,
            "sliders": self.mix.chosen,
        }
        self.background.stop()
        self.indexing.stop()
        gc.unfreeze()  # Frozen objects are never freed, and this session holds the codes.

    def close(self) -> None:
        self.library.close()
        self.background.join()

    def _warm_up(self) -> None:
        """Prepare for the first search, but only once the first pictures are on show."""
        if not self._is_warm and len(self.collection) and self.collection[0]:
            self._is_warm = True
            # Warming up loads Numba. Its objects are then frozen, because a garbage collection
            # over all of them would stall the window.
            self._chores.submit(self.library.warm_up, lambda _: gc.freeze())

    def _restored_weights(self) -> dict[str, float]:
        """Where the sliders were left, unless the library has had a new default since."""
        default = self.contents.default_weights
        saved = self.preferences.mixes.get(str(self.library.path), {})
        return saved["sliders"] if saved.get("default") == default else default

    def _follow_query(self) -> None:
        query, ranking, lanes = self.search.query, self.search.ranking, self.contents.views
        wishes = {
            view: (
                query.for_view.get(view),
                view in lanes and lanes[view].takes_words and query.text,
                view in lanes and lanes[view].takes_palette and query.palette,
            )
            for view in (ranking.named if ranking else ())
        }
        self.mix.follow(ranking, wishes)
        self.copies.close()

    def _follow_library(self, before: LibraryContents) -> None:
        now = self.contents
        self.mix.fit_views(now.default_weights)
        if (now.generation, now.info.folders) != (before.generation, before.info.folders):
            self.collection.refresh()
            self.copies.follow_library()
            if now.is_empty:
                self.search.ask(queries.NOTHING)
            self.search.refresh()
        if self._first_query and not (now.is_empty and self.indexing.busy):
            query, self._first_query = self._first_query, None
            self.search.ask(query)
