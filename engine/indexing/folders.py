"""The folders that a library follows: adding, forgetting, relocating, and which are offline."""

import glob
import os
from collections.abc import Sequence
from typing import NamedTuple

from ..media.walk import Exclusions, is_present
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from ..store import paths
from ..store.catalogue import Catalogue
from ..store.upkeep import purge_removed
from ..store.writer import Writer


class Target(NamedTuple):
    """What one walk covers: a folder of the library, or a part of one."""

    root: bytes
    start: bytes


def offline_directories(catalogue: Catalogue) -> tuple[bytes, ...]:
    """Folders, and mounts and links inside them, that hold files and cannot be reached now."""
    attached = [
        path
        for path, kind in catalogue.attached().items()
        if kind == "mount" or os.path.islink(os.path.dirname(path))
    ]
    return tuple(
        path
        for path in [*catalogue.folders(), *attached]
        if not is_present(path) and (catalogue.has_files(path) or not os.path.isdir(path))
    )


def check_folders(catalogue: Catalogue | None, chosen: Sequence[StrPath]) -> None:
    """A folder that is missing is a mistake, unless the library knows it: then it is offline."""
    for folder in chosen:
        key = paths.directory_key(folder)
        if os.path.isfile(paths.shown(key)):
            raise WhyalikeError(f"{folder} is a file: give the folder that holds it.")
        known = catalogue and (key in catalogue.folders() or catalogue.has_files(key))
        if not os.fspath(folder) or not (known or os.path.isdir(key)):
            raise WhyalikeError(f"There is no folder {os.fspath(folder)!r}.")
        if not known and not os.access(key, os.R_OK | os.X_OK):
            raise WhyalikeError(f"The folder {folder} cannot be read: permission denied.")


def add_folders(writer: Writer, chosen: Sequence[StrPath], exclude: Sequence[str]) -> list[Target]:
    """Follow the chosen folders from now on, and say what to walk. None chosen means all."""
    before = writer.catalogue.folders()
    folders = dict(before)
    offline = offline_directories(writer.catalogue)
    starts = sorted({paths.directory_key(folder) for folder in chosen} or folders)
    for start in starts:
        root = _owner(folders, start) or start
        # Globs belong to the folder that they were given with, besides those that held there.
        folders[start if exclude else root] = [*dict.fromkeys([*folders.get(root, []), *exclude])]
    for root in list(folders):
        outer = {path: globs for path, globs in folders.items() if path != root}
        if not folders[root] and root not in offline and _owner(outer, root):
            del folders[root]  # The folder around it covers it.
    if folders != before:
        with writer.transaction():
            writer.set_folders(folders)
    targets = {Target(root, root) for root in folders if root.startswith(tuple(starts))}
    for start in starts:
        root = _owner(folders, start) or start
        targets.add(Target(root, start if is_present(start) else root))
    return sorted(
        target
        for target in targets
        if not any(
            other != target and other.root == target.root and target.start.startswith(other.start)
            for other in targets
        )
    )


def _owner(folders: dict[bytes, list[str]], directory: bytes) -> bytes | None:
    """The innermost folder around `directory`, if its walk comes there."""
    root = max((root for root in folders if directory.startswith(root)), key=len, default=None)
    return root if root and Exclusions(root, folders[root]).reach(directory) else None


def _known_key(catalogue: Catalogue, folder: StrPath) -> bytes:
    roots = catalogue.folders()
    for name in paths.spellings(folder):
        key = os.path.join(os.fsencode(name), b"")
        if any(root.startswith(key) for root in roots) or catalogue.has_files(key):
            return key
    raise WhyalikeError(f"The library has no folder {folder}.")


def forget_folder(writer: Writer, folder: StrPath) -> None:
    key = _known_key(writer.catalogue, folder)
    folders = {p: globs for p, globs in writer.catalogue.folders().items() if not p.startswith(key)}
    if outer := _owner(folders, key):  # Or the next walk would bring it back.
        folders[outer].append(glob.escape(os.sep + os.fsdecode(key[len(outer) :])))
    with writer.transaction():
        writer.set_folders(folders)
        writer.remove_subtree(key)
    purge_removed(writer, always=True)


def relocate_folder(writer: Writer, old: StrPath, new: StrPath) -> None:
    catalogue = writer.catalogue
    source, destination = _known_key(catalogue, old), paths.directory_key(new)
    check_folders(None, [new])
    if catalogue.has_files(destination):
        raise WhyalikeError(f"{new} is in the library already: forget it, or the old folder.")
    # A wrong choice would make the next run take every file for deleted.
    sample = catalogue.some_files(source)
    if sample and not any(os.path.lexists(destination + path[len(source) :]) for path in sample):
        raise WhyalikeError(f"{new} holds none of the files that {old} had.")
    folders = {
        destination + root[len(source) :] if root.startswith(source) else root: globs
        for root, globs in catalogue.folders().items()
    }
    if not _owner(folders, destination):
        folders[destination] = []
    with writer.transaction():
        writer.set_folders(folders)
        writer.move_subtree(source, destination)
