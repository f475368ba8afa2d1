"""Results as a contact sheet, as CSV, or as copies. No picture is overwritten."""

import csv
import io
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from ..library import Library
from ..media.file_types import RAW_SUFFIXES, is_video, suffix
from ..media.files import open_regular
from ..media.formats import HEAD_BYTES, picture_format
from ..runtime.arrays import Pixels
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress, ignore_progress
from ..search.ranking import Hit
from ..store.records import Item

MAX_SHEET_PICTURES = 2000
_SHEET_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_SHEET_MARK = b"whyalike contact sheet"  # In its header, so that the next sheet may replace it.
_MARK_BYTES = 256
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_MAX_NAME_BYTES = 255
_CHUNK_BYTES = 2**20


def contact_sheet(
    library: Library, lanes: Mapping[str, Sequence[Hit]], out: StrPath, query: Pixels | None = None
) -> None:
    """Draw each lane under its title, into a PNG or JPEG file."""
    from PIL.PngImagePlugin import PngInfo

    from .sheet import draw_sheet

    if suffix(out) not in _SHEET_FORMATS:
        raise WhyalikeError(f"A contact sheet's name must end in .png or .jpg, unlike {out}.")
    rows = [hit.row for hits in lanes.values() for hit in hits]
    if len(rows) > MAX_SHEET_PICTURES:
        limit = f"at most {MAX_SHEET_PICTURES:,} pictures, not {len(rows):,}"
        raise WhyalikeError(f"A contact sheet holds {limit}.")
    if library.rows_of([out]) or (_is_media(out) and _SHEET_MARK not in _head(out, _MARK_BYTES)):
        raise _would_overwrite(out)
    labels = {name: view.label for name, view in library.views.items()}
    sheet = draw_sheet(lanes, library.thumbnails(rows), labels, query)
    mark, data = PngInfo(), io.BytesIO()
    mark.add_text("Comment", _SHEET_MARK)
    options = {"pnginfo": mark, "compress_level": 3, "comment": _SHEET_MARK, "quality": 90}
    sheet.save(data, _SHEET_FORMATS[suffix(out)], **options)
    Path(out).write_bytes(data.getvalue())


def write_csv(hits: Sequence[Hit], out: StrPath) -> None:
    if _is_media(out):
        raise _would_overwrite(out)
    views = list(dict.fromkeys(view for hit in hits for view in hit.distances))
    facts = ("seconds", "width", "height", "bytes", "taken")
    header = ["rank", "name", "path", "distance", *views, *facts]
    rows: list[Sequence[object]] = [
        [
            rank,
            os.path.basename(hit.path),
            hit.path,
            hit.distance,
            *map(hit.distances.get, views),
            *(hit.seconds, hit.width, hit.height, hit.size, _date(hit.taken)),
        ]
        for rank, hit in enumerate(hits, 1)
    ]
    # Excel takes a file for UTF-8 only if it starts with the mark.
    with open(out, "w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_cell, row) for row in (header, *rows))


def copy_files(
    hits: Sequence[Item], folder: StrPath, progress: OnProgress = ignore_progress
) -> list[Path]:
    """Copy each file once. A name that is taken gets a number: `door (2).jpg`.

    If `progress` raises, the files that are complete stay, and the one under way is removed.
    """
    sources = list(dict.fromkeys(hit.path for hit in hits))
    for source in sources:
        if not os.path.isfile(source):
            raise WhyalikeError(f"Nothing was copied: {source} is offline or gone.")
    done, total = 0, sum(map(os.path.getsize, sources))

    def advance(copied_bytes: int) -> None:
        nonlocal done
        done += copied_bytes
        progress(Progress("Copying", done, total, "B"))

    os.makedirs(folder, exist_ok=True)
    return [_copy(source, Path(folder), advance) for source in sources]


def _copy(source: str, folder: Path, advance: Callable[[int], None]) -> Path:
    with open_regular(source) as original:
        target, copy = _create_free_name(folder, os.path.basename(source))
        try:
            with copy:
                while chunk := original.read(_CHUNK_BYTES):
                    copy.write(chunk)
                    advance(len(chunk))
        except BaseException:
            target.unlink()  # Half a picture would pass for a whole one.
            raise
        status = os.fstat(original.fileno())
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return target


def _create_free_name(folder: Path, name: str) -> tuple[Path, BinaryIO]:
    stem, ending = os.path.splitext(name)
    numbers = itertools.count(2)
    while True:
        try:
            return folder / name, open(folder / name, "xb")
        except FileExistsError:
            numbered = f" ({next(numbers)}){ending}"
            while len(os.fsencode(stem + numbered)) > _MAX_NAME_BYTES and stem:
                stem = stem[:-1]
            name = stem + numbered


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value


def _date(taken: float | None) -> str | None:
    if taken is None:
        return None
    return (datetime(1970, 1, 1) + timedelta(seconds=taken)).strftime("%Y-%m-%d %H:%M:%S")


def _is_media(path: StrPath) -> bool:
    head = _head(path, HEAD_BYTES)
    return bool(head and (picture_format(head) or is_video(path) or suffix(path) in RAW_SUFFIXES))


def _head(path: StrPath, size: int) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(size)


def _would_overwrite(path: StrPath) -> WhyalikeError:
    return WhyalikeError(
        f"{path} is a picture or video, and is never overwritten: choose another name."
    )
