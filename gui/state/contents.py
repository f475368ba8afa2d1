"""What the library holds, kept current whoever writes to it."""

import time
from dataclasses import dataclass

from whyalike.engine import Info, Lane, Library

from .background import Background
from .events import Emitter
from .wording import counted

# Reading a huge library's contents after every commit would slow indexing down, so the next
# reading waits for this many times as long as the last one took.
_REST_FACTOR = 8


@dataclass(frozen=True)
class LibraryContents:
    generation: int
    info: Info
    default_weights: dict[str, float]
    presets: dict[str, dict[str, float]]

    @classmethod
    def read(cls, library: Library) -> LibraryContents:
        return cls(library.generation(), library.info(), library.weights, library.presets())

    @property
    def is_empty(self) -> bool:
        return not (self.info.pictures or self.info.videos)

    @property
    def views(self) -> dict[str, Lane]:
        return {view.name: view for view in self.info.views}

    @property
    def labels(self) -> dict[str, str]:
        return {view.name: view.label for view in self.info.views}

    @property
    def takes_words(self) -> bool:
        return any(view.takes_words for view in self.info.views)

    @property
    def takes_palette(self) -> bool:
        return any(view.takes_palette for view in self.info.views)

    @property
    def summary(self) -> str:
        pictures = counted(self.info.pictures, "picture")
        return f"{pictures}, {counted(self.info.videos, 'video')}" if self.info.videos else pictures


class ContentsMonitor:
    def __init__(self, library: Library, background: Background, contents: LibraryContents) -> None:
        self.contents = contents
        self.changed = Emitter[[LibraryContents]]()  # Carries the contents before the change.
        self._library = library
        self._thread = background.thread("contents")
        self._rest_until = 0.0

    @property
    def busy(self) -> bool:
        return self._thread.busy

    def poll(self) -> None:
        """Look for commits, ours or another program's."""
        if not self.busy and time.monotonic() >= self._rest_until:
            known = self.contents.generation
            self._thread.submit(
                lambda: self._read() if self._library.generation() != known else None, self._arrive
            )

    def refresh(self) -> None:
        self._thread.submit(self._read, self._arrive)

    def _read(self) -> LibraryContents:
        start = time.monotonic()
        contents = LibraryContents.read(self._library)
        self._rest_until = start + _REST_FACTOR * (time.monotonic() - start)
        return contents

    def _arrive(self, contents: LibraryContents | None) -> None:
        if contents is not None:
            before, self.contents = self.contents, contents
            self.changed.emit(before)
