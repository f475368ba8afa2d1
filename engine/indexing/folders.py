"""The folders that a library follows: adding, forgetting and relocating them."""

import glob
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..media.volumes import Volume, volume_of
from ..media.walk import EXACT, Exclusions, is_present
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


def check_folders(catalogue: Catalogue | None, chosen: Sequence[StrPath]) -> None:
    """A folder that is missing is a mistake, unless the library knows it: then it is offline."""
    for folder in chosen:
        key = paths.directory_key(folder)
        if os.path.isfile(paths.shown(key)):
            raise WhyalikeError(f"{folder} is a file: give the folder that holds it.")
        known = catalogue and (key in catalogue.folders() or catalogue.has_files(key))
        if not (known or os.path.isdir(key)):
            raise WhyalikeError(f"There is no folder {os.fspath(folder)!r}.")
        if not known and not os.access(key, os.R_OK | os.X_OK):
            raise WhyalikeError(f"The folder {folder} cannot be read: permission denied.")


def add_folders(writer: Writer, chosen: Sequence[StrPath], exclude: Sequence[str]) -> list[Target]:
    """Follow the chosen folders from now on, and say what to walk. None chosen means all."""
    before, volumes = writer.catalogue.folders(), writer.catalogue.volumes()
    offline = writer.catalogue.offline_directories()
    named = {paths.directory_key(folder) for folder in chosen}
    folders = dict(before)
    for root in offline:
        is_asked = root in before and (not named or root.startswith(tuple(named)))
        if is_asked and (parent := _deleted_from(before, volumes, root)):
            del folders[root]
            if named:  # Only a walk of the folder around it takes its files out.
                named = {parent, *named - {root}}
    starts = sorted(named or folders)
    for start in starts:
        for root in filter(start.startswith, folders):  # It may have been forgotten before.
            undone = _exclusions_of(root, start)
            folders[root] = [one for one in folders[root] if one not in undone]
        root = _owner(folders, start) or start
        # Globs belong to the folder that they were given with, besides those that held there.
        home = start if exclude else root
        inherited = _inherited(folders.get(root, []), home[len(root) :])
        folders[home] = [*dict.fromkeys([*inherited, *exclude])]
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
        # What has become of a drive shows only in a walk of all that it held.
        around = [path for path in volumes if path.startswith(root) and start.startswith(path)]
        is_as_known = is_present(start) and all(volume_of(p) == volumes[p] for p in around)
        targets.add(Target(root, start if is_as_known else root))
    return sorted(
        target
        for target in targets
        if not any(
            other != target and other.root == target.root and target.start.startswith(other.start)
            for other in targets
        )
    )


def _deleted_from(
    folders: Mapping[bytes, list[str]], volumes: Mapping[bytes, Volume], root: bytes
) -> bytes | None:
    """The folder around `root`, if `root` is missing although its drive is here."""
    outer = paths.innermost(filter(is_present, folders.keys() - {root}), root)
    if not outer or root not in volumes or os.path.lexists(paths.shown(root)):
        return None
    now = volume_of(outer)
    return outer if now and now == volumes.get(outer) and now.id == volumes[root].id else None


def _inherited(globs: Sequence[str], below: bytes) -> list[str]:
    """A folder's exclusions, as they read from one of its sub-folders."""
    prefix = EXACT + os.fsdecode(below)
    return [
        one.replace(prefix, EXACT, 1)
        for one in globs
        if one.startswith(prefix) or not one.startswith(EXACT)
    ]


def _exclusions_of(root: bytes, directory: bytes) -> tuple[str, str]:
    """What leaves out just this directory: as it is written now, and as format 1 wrote it."""
    relative = os.fsdecode(directory[len(root) :])
    return EXACT + relative.rstrip(os.sep), glob.escape(os.sep + relative)


def _owner(folders: dict[bytes, list[str]], directory: bytes) -> bytes | None:
    """The innermost folder around `directory`, if its walk comes there."""
    root = paths.innermost(folders, directory)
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
        folders[outer].append(_exclusions_of(outer, key)[0])
    with writer.transaction():
        writer.set_folders(folders)
        writer.remove_subtree(key)
    purge_removed(writer, always=True)


def forget_vanished(writer: Writer, folder: StrPath | None) -> int:
    """Take out the files that vanished, below one folder or all. Returns their number."""
    catalogue = writer.catalogue
    keys = catalogue.folders() if folder is None else [_known_key(catalogue, folder)]
    files = sorted({file for key in keys for file in catalogue.vanished(key).tolist()})
    if files:
        with writer.transaction():
            writer.remove(files)
        purge_removed(writer)
    return len(files)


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
