"""Which library is open, and what happens to the files that the user hands us."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from whyalike.engine import Example, Library, default_library

from .background import Background, Post
from .contents import LibraryContents
from .events import Emitter
from .meter import Meter
from .notices import Notices
from .preferences import Preferences
from .session import Session

Source = str | bytes  # A path, or the content of a picture file.
Then = Callable[[Session], object]


def _is_folder(path: str) -> bool:
    """A missing path without a suffix counts as a folder, so that its error speaks of one."""
    return os.path.isdir(path) or not (os.path.exists(path) or Path(path).suffix)


class Workspace:
    def __init__(self, post: Post, preferences: Preferences) -> None:
        self.preferences = preferences
        self.notices = Notices()
        self.session: Session | None = None
        self.shows_samples = False
        self.meter = Meter()
        self.changed = Emitter[[]]()
        self._post = post
        self._background = Background(post, self.notices)
        self._opener = self._background.thread("opening")
        self._closer = ThreadPoolExecutor(
            1, "whyalike-closing"
        )  # Unlike a TaskThread, it never skips.
        self._opened: Library | None = None  # Opened, but not yet handed to a session.
        self._waiting: list[Then] = []

    @property
    def opening(self) -> bool:
        return self._opener.busy

    def open(self, path: Path, create: bool = False) -> None:
        self._open(lambda: Library.open(path, create=create))

    def open_usual(self) -> None:
        """The library used last, or else the default one."""
        recent = self.preferences.recent_libraries

        def open_library() -> Library:
            present = (path for path in recent[:1] if os.path.isdir(path))
            return Library.open(next(present, default_library()))

        self._open(open_library)

    def open_samples(self) -> None:
        def open_library() -> Library:
            from whyalike.engine import open_demo

            library, folder, query = open_demo(self.meter.record)

            def start(session: Session) -> None:
                session.indexing.add_folders(str(folder))
                session.ask_like(Example(str(query)))

            self._background.post(lambda: self._waiting.insert(0, start))
            return library

        self._open(open_library, is_samples=True)

    def take(self, sources: Sequence[Source]) -> None:
        """Folders join the library, and pictures become the query."""
        folders = [one for one in sources if isinstance(one, str) and _is_folder(one)]
        if folders:
            self.add_folders(*folders)
        if pictures := [one for one in sources if one not in folders]:
            self.ask_like(*pictures)

    def add_folders(self, *folders: str) -> None:
        def add(session: Session) -> None:
            if self.shows_samples:  # The user's pictures do not belong in the sample library.
                self.open_usual()
                self._with_session(add)
            else:
                session.indexing.add_folders(*folders)

        self._with_session(add)

    def ask_like(self, *sources: Source) -> None:
        self._with_session(lambda session: session.ask_like(*map(Example, sources)))

    def close(self) -> None:
        """End every thread and worker process. A second call does nothing."""
        if self._background.stopped:
            return
        self._background.stop()
        if self.session:
            self.session.stop()
            self.session.close()
        self._background.join()
        self._closer.shutdown()
        if self._opened:
            self._opened.close()
        self.preferences.save()

    def _with_session(self, then: Then) -> None:
        if self.opening:
            self._waiting.append(then)
        elif self.session:
            then(self.session)
        else:
            self.notices.warn("No library is open: open or create one from the File menu.")

    def _open(self, open_library: Callable[[], Library], is_samples: bool = False) -> None:
        if self.opening:
            return

        def read() -> tuple[Library, LibraryContents]:
            library = open_library()
            try:
                contents = LibraryContents.read(library)
            except Exception:
                library.close()
                raise
            self._opened = library
            return library, contents

        def fail(error: Exception) -> None:
            self._waiting, self.shows_samples = [], was_samples
            self.notices.report(error)
            self.changed.emit()

        self.notices.dismiss()
        self.meter = Meter("Opening the library")
        self.shows_samples, was_samples = is_samples, self.shows_samples
        self._opener.submit(read, lambda opened: self._switch(*opened), fail)
        self.changed.emit()

    def _switch(self, library: Library, contents: LibraryContents) -> None:
        if self.session:
            self.session.stop()
            self._closer.submit(self.session.close)
        if not self.shows_samples:
            self.preferences.remember_library(str(library.path))
        background = Background(self._post, self.notices)
        self.session = Session(library, contents, background, self.preferences)
        self._opened = None
        waiting, self._waiting = self._waiting, []
        for then in waiting:
            self._with_session(then)
        self.changed.emit()
