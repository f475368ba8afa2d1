"""Telling one drive from another that is mounted at the same place."""

import os
from contextlib import suppress
from typing import NamedTuple

_BY_UUID = "/dev/disk/by-uuid"


class Volume(NamedTuple):
    id: str  # Of the file system.
    root: int  # The folder's inode, which a folder that was put in its place does not share.


def volume_of(directory: bytes) -> Volume | None:
    """None where the folder cannot be reached."""
    try:
        status = os.stat(directory)
        # On Windows the device number is the volume's serial number. Elsewhere it counts mounts.
        number = os.statvfs(directory).f_fsid if hasattr(os, "statvfs") else status.st_dev
    except OSError:
        return None
    return Volume(_uuid(status.st_dev) or str(number), status.st_ino % (1 << 63))


def _uuid(device: int) -> str | None:
    """Linux's name for it. The number above is not lasting for FAT, exFAT and NTFS there."""
    with suppress(OSError):
        for entry in os.scandir(_BY_UUID):
            if entry.stat().st_rdev == device:
                return entry.name
    return None
