"""The groups of copies that were found last."""

from collections.abc import Sequence

from whyalike.engine import Item, Library
from whyalike.engine.progress import OnProgress

from .background import Background
from .events import Event
from .jobs import Jobs

Groups = Sequence[Sequence[Item]]


class Copies:
    def __init__(self, library: Library, background: Background, jobs: Jobs) -> None:
        self.groups: Groups = ()
        self.on_show = False
        self.changed = Event[[]]()
        self._library, self._jobs = library, jobs
        self._notices = background.notices
        self._worker = background.worker("copies")
        self._found: tuple[int, Groups] = -1, ()  # With the library's generation at the time.

    def find(self) -> None:
        """Coming back from a search costs nothing while the library is as it was."""
        known = self._found

        def find(progress: OnProgress) -> tuple[int, Groups]:
            generation = self._library.generation()
            if generation == known[0]:
                return known
            return generation, self._library.duplicates(progress)

        self._jobs.run("Finding copies", find, self._show)

    def close(self) -> None:
        if self.on_show:
            self.on_show = False
            self.changed.emit()

    def drop_deleted(self) -> None:
        """The list shrinks as the user clears copies out."""
        groups = self.groups

        def remaining() -> Groups:
            items = self._library.items(item.row for group in groups for item in group)
            now = {item.row: item for item in items}
            left = ([now[item.row] for item in group if item.row in now] for group in groups)
            return [group for group in left if len(group) > 1]

        if self.on_show:
            self._worker.cancel()
            self._worker.submit(remaining, self._replace)

    def _show(self, found: tuple[int, Groups]) -> None:
        self._worker.cancel()
        self._found, self.on_show = found, bool(found[1])
        self._replace(found[1])
        if not self.on_show:
            self._notices.tell("No picture in this library is a copy of another.")

    def _replace(self, groups: Groups) -> None:
        self.groups = groups
        self.changed.emit()
