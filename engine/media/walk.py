"""Finding the pictures and videos below a folder."""

import fnmatch
import os
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from .file_types import by_name, holds_media

_CLUTTER = re.compile(
    rb"\..*|@eaDir|@Recycle|@Recently-Snapshot|#recycle|#snapshot|\$RECYCLE\.BIN|RECYCLER|Trash"
    rb"|Network Trash Folder|System Volume Information|lost\+found|__MACOSX"
    rb"|.*\.(lrdata|lrcat-data|whyalike)",
    re.IGNORECASE | re.DOTALL,
)
# Beside its originals, Apple's library holds previews of each.
PHOTOS_LIBRARY = re.compile(
    rb".*\.(photoslibrary|photolibrary|aplibrary)[/\\]", re.IGNORECASE | re.DOTALL
)
_ORIGINALS = (b"originals", b"masters")
EXACT = "\0"  # Begins an exclusion that is one sub-folder's very path. No glob can hold it.
_DOT = ord(".")
_LINKED = -1
_WINDOWS_HIDDEN = 0x2
_WINDOWS_IN_CLOUD = 0x1000 | 0x40000 | 0x400000  # Offline, recall on open, recall on access.
_MACOS_HIDDEN = 0x8000
_MACOS_IN_CLOUD = 0x40000000
_HAS_FLAGS = any(hasattr(os.stat_result, name) for name in ("st_flags", "st_file_attributes"))


@dataclass(slots=True)
class Listing:
    """One directory, as it is now."""

    path: bytes  # Ends in a separator.
    # Those that are media by their names, or may be. None: stat failed.
    files: dict[bytes, os.stat_result | None] = field(default_factory=dict)
    others: list[bytes] = field(default_factory=list)
    sidecars: dict[bytes, tuple[int, ...]] = field(default_factory=dict)  # Size and times of each.
    in_cloud: set[bytes] = field(default_factory=set)  # Reading one would download it.
    attached: str | None = None  # "mount" or "link", where it lies outside its parent.
    problem: str | None = None

    def media(self) -> Iterator[bytes]:
        """The names of its pictures and videos. Those with odd names are opened to tell."""
        for name in self.files:
            with suppress(OSError):
                if by_name(name) == "media" or holds_media(os.fsdecode(self.path + name)):
                    yield name


class Exclusions:
    """What is left out below `root`: clutter, and the user's globs.

    A glob is matched, in any letter case, against a name, the path from `root` and the whole path.
    """

    def __init__(self, root: bytes, globs: Sequence[str]) -> None:
        self._root = root
        self._exact = {root + os.fsencode(glob[1:]) for glob in globs if glob.startswith(EXACT)}
        globs = [glob for glob in globs if not glob.startswith(EXACT)]
        patterns = [fnmatch.translate(_slashed(glob).removeprefix("./")) for glob in globs]
        self._globs = re.compile("|".join(patterns), re.IGNORECASE) if globs else None
        self.has_globs = bool(globs)

    def file(self, directory: bytes, name: bytes) -> bool:
        return name.startswith(b".") or self._user(directory, name)

    def directory(self, parent: bytes, name: bytes) -> bool:
        if _CLUTTER.fullmatch(name) or parent + name in self._exact:
            return True
        is_preview = PHOTOS_LIBRARY.fullmatch(parent) and name.lower() not in _ORIGINALS
        return bool(is_preview) or self._user(parent, name)

    def reach(self, directory: bytes) -> bool:
        """Whether a walk from the root comes to `directory`."""
        if not directory.startswith(self._root):
            return False
        parent = self._root
        for name in filter(None, directory[len(parent) :].split(os.fsencode(os.sep))):
            if self.directory(parent, name):
                return False
            parent = os.path.join(parent, name, b"")
        return True

    def _user(self, directory: bytes, name: bytes) -> bool:
        if self._globs is None:
            return False
        path = _slashed(os.fsdecode(directory + name))
        relative = _slashed(os.fsdecode(directory[len(self._root) :] + name))
        return any(map(self._globs.match, (os.fsdecode(name), relative, f"/{relative}", path)))


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/").rstrip("/")


def extension(name: bytes) -> str:
    return os.fsdecode(os.path.splitext(name)[1]).lower()


def may_hold_a_date(name: bytes) -> bool:
    return name.lower().endswith((b".xmp", b".json"))


def is_present(directory: bytes) -> bool:
    """False for a folder that is missing or is as empty as a mount point without its drive."""
    try:
        with os.scandir(directory) as entries:
            return any(not entry.name.startswith(b".") for entry in entries)
    except PermissionError:
        return True
    except OSError:
        return False


def is_in_cloud(status: os.stat_result) -> bool:
    """Whether reading the file would download it."""
    return _flags(status)[1]


def is_deleted(path: bytes) -> bool:
    """Whether a file, or what it links to, is gone rather than out of reach."""
    try:
        os.stat(path)
    except FileNotFoundError:
        return is_present(os.path.dirname(os.path.realpath(path)))
    except OSError:
        pass
    return False


def walk(
    start: bytes,
    exclusions: Exclusions,
    elsewhere: Collection[bytes] = (),
    covered: Sequence[Exclusions] = (),
    with_files: bool = True,
) -> Iterator[Listing]:
    """List `start` and each directory below it, once.

    Directories in `elsewhere` are passed over. Links are followed last, so that a directory keeps
    its real path, and not at all to a place that a walk of one of the `covered` roots reaches.
    """
    pending: deque[tuple[bytes, int | None]] = deque([(start, None)])  # With the parent's device.
    seen: set[tuple[int, int]] = set()
    while pending:
        path, parent_device = pending.pop()
        listing = Listing(path)
        try:
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino)
            if (status.st_ino and identity in seen) or (path != start and _flags(status)[0]):
                continue
            seen.add(identity)
            if parent_device not in (None, status.st_dev):
                listing.attached = "link" if parent_device == _LINKED else "mount"
            for entry in _list(listing, exclusions, with_files):
                below = os.path.join(entry.path, b"")
                if below in elsewhere:
                    continue
                if not entry.is_symlink():
                    pending.append((below, status.st_dev))
                elif _leads_outside(below, [exclusions, *covered], elsewhere):
                    pending.appendleft((below, _LINKED))
        except OSError as error:
            listing = Listing(path, problem=f"the folder cannot be read: {error.strerror}")
        yield listing


def _leads_outside(link: bytes, roots: Sequence[Exclusions], elsewhere: Collection[bytes]) -> bool:
    target = os.path.join(os.path.realpath(link), b"")
    # A link to a folder above is a loop, and would pull in everything beside the chosen folder.
    if link.startswith(target) or target.startswith(tuple(elsewhere)):
        return False
    return not any(root.reach(target) for root in roots)


def _list(listing: Listing, exclusions: Exclusions, with_files: bool) -> list[os.DirEntry[bytes]]:
    """Fill in the listing's files, and return its sub-directories.

    Most of a rescan's time is spent here, so the path of an ordinary picture makes few calls.
    """
    below, has_globs = [], exclusions.has_globs
    with os.scandir(listing.path) as entries:
        for entry in entries:
            name = entry.name
            try:
                if entry.is_dir():
                    if not exclusions.directory(listing.path, name):
                        below.append(entry)
                elif name[0] == _DOT:
                    if name.endswith(b".icloud"):
                        listing.in_cloud.add(name[1 : -len(b".icloud")])
                elif not with_files or (has_globs and exclusions.file(listing.path, name)):
                    continue
                elif by_name(name) == "other":
                    _add_other_file(listing, entry)
                elif _HAS_FLAGS and any(_flags(entry.stat())):
                    if is_in_cloud(entry.stat()):
                        listing.in_cloud.add(name)
                else:
                    listing.files[name] = entry.stat()
            except OSError:
                if by_name(name) != "other" and not exclusions.file(listing.path, name):
                    listing.files[name] = None
    return sorted(below, key=lambda entry: entry.name, reverse=True)


def _add_other_file(listing: Listing, entry: os.DirEntry[bytes]) -> None:
    listing.others.append(entry.name)
    if may_hold_a_date(entry.name) and not is_in_cloud(status := entry.stat()):
        listing.sidecars[entry.name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _flags(status: os.stat_result) -> tuple[bool, bool]:
    """Hidden, and in the cloud, where the system has flags for them."""
    windows, macos = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return (
        bool(windows & _WINDOWS_HIDDEN or macos & _MACOS_HIDDEN),
        bool(windows & _WINDOWS_IN_CLOUD or macos & _MACOS_IN_CLOUD),
    )
