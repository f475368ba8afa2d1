"""Results as a contact sheet, as CSV, or as copies. Only our own files are ever overwritten."""

import io
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ..analysis.why.explanation import Explanation
from ..library import Library
from ..media.file_types import suffix
from ..media.files import open_regular
from ..runtime.arguments import check_path, expect, several
from ..runtime.arrays import Pixels
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError
from ..runtime.outputs import check_output, write_output
from ..runtime.progress import OnProgress, Progress, ignore_progress
from ..search.ranking import Hit
from ..store.records import Item
from .table import is_our_table, table_of

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SHEET_PICTURES = 2000
_SHEET_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_SHEET_MARK = b"whyalike contact sheet"  # In its header, so that the next sheet may replace it.
_MARK_BYTES = 256
_MAX_NAME_BYTES = 255
_CHUNK_BYTES = 2**20


def check_sheet_path(out: StrPath, inputs: Sequence[StrPath] = ()) -> None:
    check_output(out, _is_our_sheet)
    if os.path.realpath(out) in map(os.path.realpath, inputs):
        raise WhyalikeError(f"{out} is one of the pictures: choose another name for the sheet.")
    if suffix(out) not in _SHEET_FORMATS:
        raise WhyalikeError(f"A contact sheet's name must end in .png or .jpg, unlike {out}.")


def check_csv_path(out: StrPath) -> None:
    check_output(out, is_our_table)


def contact_sheet(
    library: Library,
    lanes: Mapping[str, Sequence[Hit]],
    out: StrPath,
    query: Pixels | None = None,
    progress: OnProgress = ignore_progress,
) -> None:
    """Draw each lane under its title, into a PNG or JPEG file."""
    from .sheet import draw_sheet

    check_sheet_path(out)
    expect(lanes, Mapping, "A contact sheet takes lists of hits by their titles")
    lanes = {title: several(hits, Hit, "A lane holds hits") for title, hits in lanes.items()}
    rows = [hit.row for hits in lanes.values() for hit in hits]
    if len(rows) > MAX_SHEET_PICTURES:
        limit = f"at most {MAX_SHEET_PICTURES:,} pictures, not {len(rows):,}"
        raise WhyalikeError(f"A contact sheet holds {limit}.")
    if library.rows_of([out]):
        raise WhyalikeError(
            f"{out} is a picture of the library, and is never overwritten: choose another name."
        )
    labels = {name: view.label for name, view in library.views.items()}
    sheet = draw_sheet(lanes, library.thumbnails(rows), labels, query, progress)
    progress(Progress("Exporting", len(rows), len(rows)))
    _save_sheet(sheet, out)


def why_sheet(why: Explanation, out: StrPath) -> None:
    """Draw each lane's evidence on the two pictures, into a PNG or JPEG file."""
    from .why_sheet import draw_why

    check_sheet_path(out)
    expect(why, Explanation, "A sheet of reasons takes what `explain` gives")
    _save_sheet(draw_why(why), out)


def _save_sheet(sheet: Image, out: StrPath) -> None:
    from PIL.PngImagePlugin import PngInfo

    mark, data = PngInfo(), io.BytesIO()
    mark.add_text("Comment", _SHEET_MARK)
    options = {"pnginfo": mark, "compress_level": 3, "comment": _SHEET_MARK, "quality": 90}
    sheet.save(data, _SHEET_FORMATS[suffix(out)], **options)
    write_output(out, data.getvalue(), _is_our_sheet)


def _is_our_sheet(file: BinaryIO) -> bool:
    return _SHEET_MARK in file.read(_MARK_BYTES)


def write_csv(hits: Sequence[Hit], out: StrPath, progress: OnProgress = ignore_progress) -> None:
    write_output(out, table_of(several(hits, Hit, "A table holds hits"), progress), is_our_table)


def copy_files(
    hits: Sequence[Item], folder: StrPath, progress: OnProgress = ignore_progress
) -> list[Path]:
    """Copy each file once. A name that is taken gets a number: `door (2).jpg`.

    If `progress` raises, the files that are complete stay, and the one under way is removed.
    """
    check_path(folder)
    hits = several(hits, Item, "What is copied are hits or items")
    for hit in hits:
        # While its drive is away, another drive's file may lie at its path.
        if not (hit.online and os.path.isfile(hit.path)):
            raise WhyalikeError(f"Nothing was copied: {hit.path} is offline or gone.")
    sources = list(dict.fromkeys(hit.path for hit in hits))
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
