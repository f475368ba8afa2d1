"""Noticing that a library's folders have changed."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator

from ..media.file_types import by_name
from ..media.volumes import volume_of
from ..media.walk import Exclusions, may_hold_a_date, walk
from ..store import paths
from ..store.catalogue import Catalogue

log = logging.getLogger(__name__)

_LOOK_EVERY_MS = 1000
_UNWATCHED_EVERY_S = 30
# Linux watches each directory by itself, and gives up on a whole tree at one that it cannot read.
_WATCHES_TREES = sys.platform != "linux"


def watch(catalogue: Catalogue, stop: threading.Event) -> Iterator[None]:
    """Yields when a run of indexing may find something, until `stop` is set."""
    is_restart = False
    while not stop.is_set():
        state = _state(catalogue)
        for changed in _changes(catalogue, stop):
            if _state(catalogue) != state:  # A drive came or went, or a folder was added.
                yield
                break
            if changed or is_restart:  # Between two watchers, nobody saw what happened.
                is_restart = False
                yield
        is_restart = True


def _state(catalogue: Catalogue) -> tuple[object, ...]:
    folders = catalogue.folders()
    volumes = [volume_of(path) for path in (*folders, *catalogue.attached())]
    return folders, catalogue.offline_directories(), volumes


def _changes(catalogue: Catalogue, stop: threading.Event) -> Iterator[bool]:
    """About once a second: whether anything that matters has changed.

    It ends when the watching has to be set up anew.
    """
    import watchfiles

    folders = catalogue.folders()
    rules = {
        root: Exclusions(root, globs) for root, globs in folders.items() if os.path.isdir(root)
    }
    library = paths.directory_key(catalogue.library)
    watched, is_whole = _directories(rules, library, stop)

    def matters(_: object, name: str) -> bool:
        path = os.fsencode(name)
        directory, base = paths.split(path)
        is_wanted = by_name(base) != "other" or may_hold_a_date(base) or not os.path.isfile(path)
        return (
            is_wanted
            and not (path + paths.SEPARATOR).startswith(library)
            and any(
                one.reach(directory) and not one.file(directory, base) for one in rules.values()
            )
        )

    deadline = time.monotonic() + _UNWATCHED_EVERY_S
    started = False
    try:
        if watched:
            for changes in watchfiles.watch(
                *watched,
                watch_filter=matters,
                step=200,
                stop_event=stop,
                rust_timeout=_LOOK_EVERY_MS,
                yield_on_timeout=True,
                recursive=_WATCHES_TREES,
                ignore_permission_denied=False,  # It would hide every failure to set up.
            ):
                started, is_due = True, not is_whole and time.monotonic() > deadline
                yield bool(changes) or is_due
                if is_due:
                    deadline = time.monotonic() + _UNWATCHED_EVERY_S
                if not _WATCHES_TREES and any(os.path.isdir(path) for _, path in changes):
                    return
    except FileNotFoundError:  # A directory went away between the walk and the watching.
        yield not stop.wait(_LOOK_EVERY_MS / 1000)
        return
    except (OSError, RuntimeError, UnicodeError) as error:
        # A change to a name that is not UTF-8, or more directories than the system can watch.
        log.info("Cannot watch the folders: %s", error)
        yield True
    is_nothing_there = not rules  # Then only a folder that comes is news, and `watch` sees that.
    while not started and not stop.wait(_LOOK_EVERY_MS / 1000):
        if time.monotonic() > deadline and not is_nothing_there:
            return
        yield False


def _directories(
    rules: dict[bytes, Exclusions], library: bytes, stop: threading.Event
) -> tuple[list[str], bool]:
    """What to watch, and whether that leaves nothing out that could be indexed."""
    found = list(rules)
    if not _WATCHES_TREES:
        found = []
        for root, rule in rules.items():
            for listing in walk(root, rule, [library], list(rules.values()), with_files=False):
                found += [] if listing.problem else [listing.path]
                if stop.is_set():
                    return [], True
    names = [paths.shown(path) for path in found]
    # The watcher takes Unicode names only.
    watched = [name for name in names if not any("\ud800" <= c <= "\udfff" for c in name)]
    return watched, len(watched) == len(names)
