"""Noticing that a library's folders have changed."""

import os
import threading
import time
from collections.abc import Iterator

from ..media.walk import Exclusions, is_media
from ..store import paths
from ..store.catalogue import Catalogue
from .folders import offline_directories

_LOOK_EVERY_MS = 1000
_UNWATCHED_EVERY_S = 30


def watch(catalogue: Catalogue, stop: threading.Event) -> Iterator[None]:
    """Yields when a run of indexing may find something, until `stop` is set."""
    while not stop.is_set():
        state = _state(catalogue)
        folders, _, _ = state
        online = [root for root in folders if os.path.isdir(root)]
        for changed in _changes(catalogue, online, stop):
            if _state(catalogue) != state:  # A drive came or went, or a folder was added.
                yield
                break
            if changed:
                yield


def _state(catalogue: Catalogue) -> tuple[dict[bytes, list[str]], tuple[bytes, ...], list[bool]]:
    folders = catalogue.folders()
    return folders, offline_directories(catalogue), [os.path.isdir(root) for root in folders]


def _changes(catalogue: Catalogue, roots: list[bytes], stop: threading.Event) -> Iterator[bool]:
    """About once a second: whether anything that matters has changed."""
    import watchfiles

    rules = [Exclusions(root, globs) for root, globs in catalogue.folders().items()]
    library = paths.directory_key(catalogue.library)

    def matters(_: object, name: str) -> bool:
        path = os.fsencode(name)
        directory = paths.split(path)[0]
        return (
            not (path + paths.SEPARATOR).startswith(library)
            and (is_media(path) or not os.path.isfile(path))
            and any(rule.reach(directory) for rule in rules)
        )

    started = False
    try:
        if roots:
            for changes in watchfiles.watch(
                *map(paths.shown, roots),
                watch_filter=matters,
                step=200,
                stop_event=stop,
                rust_timeout=_LOOK_EVERY_MS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                started = True
                yield bool(changes)
    except (OSError, RuntimeError, UnicodeError):
        # A change to a name that is not UTF-8, or more directories than the system can watch.
        yield True
    if started:
        return
    deadline = time.monotonic() + _UNWATCHED_EVERY_S
    while time.monotonic() < deadline and not stop.wait(_LOOK_EVERY_MS / 1000):
        yield False
    yield bool(roots) and not stop.is_set()
