"""Results as CSV, and telling such a file from anybody else's."""

import codecs
import csv
import io
import os
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import BinaryIO

from ..runtime.progress import OnProgress, Progress
from ..search.ranking import Hit

_FIRST_COLUMNS = ["rank", "name", "path", "distance"]
_LAST_COLUMNS = ["seconds", "width", "height", "bytes", "taken"]
_VIEW_COLUMNS = slice(len(_FIRST_COLUMNS), -len(_LAST_COLUMNS))
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def table_of(hits: Sequence[Hit], progress: OnProgress) -> bytes:
    views = list(dict.fromkeys(view for hit in hits for view in hit.distances))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, [*_FIRST_COLUMNS, *views, *_LAST_COLUMNS]))
    for rank, hit in enumerate(hits, 1):
        first = rank, os.path.basename(hit.path), hit.path, hit.distance
        last = hit.seconds, hit.width, hit.height, hit.size, _date(hit.taken)
        writer.writerow(map(_cell, [*first, *map(hit.distances.get, views), *last]))
        progress(Progress("Exporting", rank, len(hits)))
    # Excel takes a file for UTF-8 only if it starts with the mark.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def is_our_table(file: BinaryIO) -> bool:
    """False once the user has added a column or a row, or a spreadsheet has saved it anew."""
    if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        return False
    try:
        text = io.StringIO(file.read().decode(), newline="")
        header, *rows = csv.reader(text, quoting=csv.QUOTE_NONNUMERIC, strict=True)
    except ValueError, csv.Error:
        return False
    return header == [*_FIRST_COLUMNS, *header[_VIEW_COLUMNS], *_LAST_COLUMNS] and all(
        len(row) == len(header)
        and str(row[0]) == f"{rank}.0"
        and all(map(_is_distance, row[_VIEW_COLUMNS]))
        for rank, row in enumerate(rows, 1)
    )


def _is_distance(cell: str | float) -> bool:
    return cell == "" if isinstance(cell, str) else 0 <= cell <= 1


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value


def _date(taken: float | None) -> str | None:
    if taken is None:
        return None
    return (datetime(1970, 1, 1) + timedelta(seconds=taken)).strftime("%Y-%m-%d %H:%M:%S")
