"""The query's pictures, decoded for display."""

from collections.abc import Callable
from functools import partial

from whyalike.engine import Example, Lane, Library, Pixels, Preview, Query

from . import queries
from .background import Background
from .events import Emitter
from .notices import cause

# Enough for the sidebar at double density, and small enough that a 12 MP JPEG can be decoded at an
# eighth of its size, which is fastest.
SIDE = 360


class Previews:
    def __init__(self, library: Library, background: Background) -> None:
        self.changed = Emitter[[]]()
        self._library = library
        self._notices = background.notices
        self._thread = background.thread("previews")
        self._peeker = background.thread("peeking")
        self._wanted: list[Example] = []
        self._loaded: dict[Example, Preview | None] = {}

    @property
    def busy(self) -> bool:
        return self._thread.busy or self._peeker.busy

    def get(self, example: Example | None) -> Preview | None:
        return self._loaded.get(example) if example else None

    def rendering(self, query: Query, view: Lane | None) -> Pixels | None:
        """The query as one view sees it. Words have no picture."""
        if view is None or (query.text and view.takes_words):
            return None
        if query.palette and view.takes_palette:
            return queries.palette_pixels(query)
        preview = self.get(queries.example_for(query, view.name))
        return preview.renderings.get(view.name) if preview else None

    def keep(self, *of: Query) -> None:
        """Load the pictures of these queries, and let go of all others."""
        wanted = [example for query in of for example in queries.examples(query)]
        self._wanted = [*wanted, *map(queries.uncropped, wanted)]
        self._loaded = {key: value for key, value in self._loaded.items() if key in self._wanted}
        self._load_next()

    def peek(
        self,
        example: Example,
        show: Callable[[Preview], object],
        side: int = SIDE,
        refuse: Callable[[str], object] | None = None,
    ) -> None:
        """Decode a picture that is no part of the query, and keep nothing."""

        def fail(error: Exception) -> None:
            if refuse and (text := cause(error)):
                refuse(text)
            else:
                self._notices.report(error)

        self._peeker.submit(partial(self._library.preview, example, side), show, fail)

    def stop_peeking(self) -> None:
        self._peeker.cancel()

    def _load_next(self) -> None:
        example = next((one for one in self._wanted if one not in self._loaded), None)
        if example and not self._thread.busy:
            self._thread.submit(
                partial(self._library.preview, example, SIDE),
                partial(self._arrive, example),
                partial(self._fail, example),
            )

    def _arrive(self, example: Example, preview: Preview | None) -> None:
        if example in self._wanted:
            self._loaded[example] = preview
        self._load_next()
        self.changed.emit()

    def _fail(self, example: Example, error: Exception) -> None:
        # The search reads the same file and reports what is wrong with it.
        if cause(error) is None:
            self._notices.fault(error)
        self._arrive(example, None)
