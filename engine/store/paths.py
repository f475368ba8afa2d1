"""Paths as the catalogue keeps them: bytes, with a directory ending in a separator."""

import os
from collections.abc import Iterable

from ..runtime.arguments import check_path
from ..runtime.disk import StrPath

SEPARATOR = os.fsencode(os.sep)

# Files that vanished are kept in their directory's "shelf": the same place spelled with a closing
# "./". So they are still below their folder, and another drive's files can have the same names.
SHELF = b"." + SEPARATOR
SHELF_ENDING = SEPARATOR + SHELF


def is_shelved(directory: bytes) -> bool:
    return directory.endswith(SHELF_ENDING)


def is_online(directory: bytes, offline: tuple[bytes, ...]) -> bool:
    return not (directory.startswith(offline) or directory.endswith(SHELF_ENDING))


def shelved_file(path: bytes) -> bytes:
    return SHELF.join(split(path))


def shelves(directory: bytes) -> tuple[bytes, bytes]:
    """Bounds as `subtree` gives them. Files of one name from several drives need a shelf each."""
    return subtree(directory + SHELF)


def unshelved(path: bytes) -> bytes:
    while SHELF_ENDING in path:
        path = path.replace(SHELF_ENDING, SEPARATOR)
    return path


def absolute(path: StrPath) -> str:
    check_path(path)
    return os.path.abspath(os.path.expanduser(path))


def directory_key(path: StrPath) -> bytes:
    """With links resolved, so that one folder has one key however the user spells it."""
    check_path(path)
    return os.path.join(os.fsencode(os.path.realpath(os.path.expanduser(path))), b"")


def shown(directory: bytes) -> str:
    return os.fsdecode(os.path.dirname(directory))


def split(path: bytes) -> tuple[bytes, bytes]:
    cut = path.rfind(SEPARATOR) + 1
    return path[:cut], path[cut:]


def subtree(directory: bytes) -> tuple[bytes, bytes]:
    """Bounds for `path >= ? AND path < ?`: the directory and all below it."""
    return directory, directory[:-1] + bytes([directory[-1] + 1])


def innermost(directories: Iterable[bytes], path: bytes) -> bytes | None:
    """Of the directories around `path`."""
    return max(filter(path.startswith, directories), key=len, default=None)


def spellings(path: StrPath) -> list[str]:
    """The names under which the catalogue may know this path."""
    path = absolute(path)
    parent, name = os.path.split(path)
    names = [path, os.path.join(os.path.realpath(parent), name), os.path.realpath(path)]
    return list(dict.fromkeys(names))
