"""The current query, the way back to earlier ones, and its ranking."""

from dataclasses import replace
from typing import Any

from whyalike.engine import Example, Filter, Library, Progress, Query, Ranking

from . import queries
from .background import Background
from .events import Emitter
from .meter import Meter
from .previews import Previews

_MOST_STEPS = 100


class Search:
    """A query becomes current only once it is answered, so a bad one changes nothing."""

    def __init__(self, library: Library, background: Background, previews: Previews) -> None:
        self.ranking: Ranking | None = None
        self.filter = Filter()
        self.hides_own_folder = False
        self.changed = Emitter[[]]()  # Anything here has changed, even if only `pending`.
        self.answered = Emitter[[]]()  # The ranking is for a new query or filter.
        self.refreshed = Emitter[[]]()  # The same query was ranked again, as the library changed.
        self.pending: Query | None = None
        self.meter: Meter | None = None  # While a search has to fetch a model first.
        self._library = library
        self._background = background
        self._previews = previews
        self._notices = background.notices
        self._thread = background.thread("search")
        self._history = [queries.NOTHING]
        self._place = 0
        self._is_stale = False
        self._is_refiltered = False

    @property
    def query(self) -> Query:
        return self._history[self._place]

    @property
    def latest(self) -> Query:
        """The query asked last, answered or not. Edits build on it, so that none is lost."""
        return self.query if self.pending is None else self.pending

    @property
    def busy(self) -> bool:
        return self._thread.busy

    @property
    def is_filtered(self) -> bool:
        return self.hides_own_folder or self.filter != Filter()

    def ask(self, query: Query) -> None:
        if query.unlike and not queries.asks_for_something(query):
            query = queries.NOTHING
        if query.inside and not queries.is_one_picture(query):
            query = replace(query, inside=False)
        history = self._history
        if query != self.query:
            history = [*history[: self._place + 1], query][-_MOST_STEPS:]
        self._visit(history, self._place if query == self.query else len(history) - 1)

    def ask_like(self, *examples: Example) -> None:
        self.ask(Query(like=examples))

    def ask_view(self, view: str, example: Example | None) -> None:
        self.ask(queries.with_view_example(self.latest, view, example))

    def edit(self, **parts: Any) -> None:
        self.ask(replace(self.latest, **parts))

    def edit_main(self, **parts: Any) -> None:
        if main := queries.main_example(self.latest):
            self.ask(queries.with_main(self.latest, replace(main, **parts)))

    def can_step(self, steps: int) -> bool:
        return 0 <= self._place + steps < len(self._history)

    def step(self, steps: int) -> None:
        if self.can_step(steps):
            self._visit(self._history, self._place + steps)

    def narrow(self, **parts: Any) -> None:
        self.filter = replace(self.filter, **parts)
        self._refilter()

    def toggle_own_folder(self) -> None:
        self.hides_own_folder = not self.hides_own_folder
        self._refilter()

    def clear_filters(self) -> None:
        self.filter, self.hides_own_folder = Filter(), False
        self._refilter()

    def refresh(self) -> None:
        """Rank the same query again, because the library has changed."""
        self._is_stale = True
        self._catch_up()

    def _refilter(self) -> None:
        self._is_refiltered = True
        self._catch_up()
        self.changed.emit()

    def _within(self, query: Query) -> Filter:
        return replace(
            self.filter,
            not_folder=queries.own_folder(query) if self.hides_own_folder else None,
            not_files=[one.path for one in queries.examples(query) if one.path and not one.file],
            not_ids=[one.file for one in queries.examples(query) if one.file],
        )

    def _visit(self, history: list[Query], place: int) -> None:
        query = history[place]

        def arrive(ranking: Ranking | None) -> None:
            self._history, self._place, self.ranking = history, place, ranking
            self._settle()
            self.answered.emit()

        def fail(error: Exception) -> None:
            self._settle()
            self._notices.report(error)

        self._thread.cancel()
        self._notices.dismiss()
        if query == queries.NOTHING:
            arrive(None)
            return
        within = self._within(query)
        self.pending = query
        self._thread.submit(lambda: self._library.search(query, within, self._record), arrive, fail)
        self._previews.keep(query, self.query)
        self.changed.emit()

    def _record(self, progress: Progress) -> None:
        self._background.check()
        self.meter = self.meter or Meter()
        self.meter.record(progress)

    def _settle(self) -> None:
        self.pending = self.meter = None
        self._previews.keep(self.query)
        self._catch_up()
        self.changed.emit()

    def _catch_up(self) -> None:
        if self._thread.busy:
            return
        is_stale, is_refiltered = self._is_stale, self._is_refiltered
        self._is_stale = self._is_refiltered = False
        ranking, query, within = self.ranking, self.query, self._within(self.query)
        if ranking is None or not (is_stale or is_refiltered):
            return

        def rank() -> Ranking:
            return self._library.search(query, within) if is_stale else ranking.within(within)

        def arrive(ranking: Ranking) -> None:
            self.ranking = ranking
            self._catch_up()
            (self.answered if is_refiltered else self.refreshed).emit()

        self._thread.submit(rank, arrive)
