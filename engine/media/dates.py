"""When a picture or video was taken, without decoding it.

The sources count in this order: `date_in_file`, `date_in_sidecars`, `date_in_name`. Each gives
wall-clock time read as if it were UTC, in seconds. Decoding libraries load only when needed.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile
from .file_types import is_video
from .files import open_regular
from .name_dates import date_in_name
from .sidecars import Sidecars, is_sidecar_name
from .timestamps import local_wall_clock
from .xmp import date_in_xmp

__all__ = ["Sidecars", "date_in_file", "date_in_name", "date_in_sidecars", "is_sidecar_name"]

_MAX_SIDECAR_BYTES = 8 << 20  # An editor's masks and history can make XMP this large.


def date_in_file(path: StrPath) -> float | None:
    """From EXIF, then XMP, or from a video's own tags. It is what decoding gives as `Facts.taken`.

    Bad content gives None. An `OSError` is about the file itself, and may pass.
    """
    try:
        if is_video(path):
            from .track import open_track

            with open_track(path) as track:
                return track.taken()
        from .picture import date_in_picture

        return date_in_picture(path)
    except UnreadableFile:
        return None


def date_in_sidecars(directory: bytes, sidecars: Sequence[bytes]) -> float | None:
    """From the first that holds a date. One that cannot be read holds none."""
    for name in sidecars:
        parse = _SIDECAR_PARSERS.get(os.path.splitext(name)[1].lower())
        if parse is None:
            continue
        path = os.fsdecode(os.path.join(directory, name))
        with suppress(OSError, UnreadableFile), open_regular(path) as file:
            is_small = os.fstat(file.fileno()).st_size <= _MAX_SIDECAR_BYTES
            if is_small and (taken := parse(file.read(_MAX_SIDECAR_BYTES))) is not None:
                return taken
    return None


def _date_in_takeout(document: bytes) -> float | None:
    """Takeout gives UTC and no zone. Its `creationTime` is that of the upload, so it is no use."""
    try:
        return local_wall_clock(float(json.loads(document)["photoTakenTime"]["timestamp"]))
    except ValueError, LookupError, TypeError, OverflowError, RecursionError:
        return None


_SIDECAR_PARSERS = {b".xmp": date_in_xmp, b".json": _date_in_takeout}
