"""Labels from a CSV file, as spreadsheets save one."""

import csv
import itertools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..media.file_types import by_name
from ..runtime.errors import WhyalikeError
from ..store.paths import spellings

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
# In order of preference, as `_heading` spells them.
_PATH_HEADINGS = ("path", "filepath", "imagepath", "file", "filename", "image", "picture", "photo")
_LABEL_HEADINGS = ("label", "class", "category")
_FORMULA_ERROR = re.compile(r"#n/a|#[\w/]+[!?]")  # As a failed look-up leaves in a cell.


def labels_from_csv(
    table: Path, column: str | None, folder: str, files: Sequence[str]
) -> dict[str, str]:
    """The label of each of `files` that the table lists. Empty labels are passed over."""
    try:
        delimiter, header_line, header = _find_header(table)
        path_at = _path_column(table, header)
        label_at = _label_column(table, header, path_at, column)
        finder = _Finder(files, folder, os.path.realpath(table.parent))
        labels: dict[str, str] = {}
        unknown = []
        for line, cells in _rows(table, delimiter, strict=True):
            if line <= header_line or cells == header:
                continue
            where = f"{table}, line {line}"
            if len(cells) > len(header):
                raise WhyalikeError(
                    f"{where} has more cells than the header: "
                    f"put quotes around text that holds {delimiter!r}."
                )
            cells += [""] * (len(header) - len(cells))
            label = _label(cells[label_at])
            if not label or _FORMULA_ERROR.fullmatch(label):
                continue
            path = finder.find(cells[path_at])
            if path is None:
                unknown.append(f"{where}: {cells[path_at]!r} names no picture or video in {folder}")
            elif labels.setdefault(path, label) != label:
                raise WhyalikeError(
                    f"{where} labels {cells[path_at]!r} as {label!r}, "
                    f"and an earlier line as {labels[path]!r}."
                )
    except UnicodeDecodeError:
        raise WhyalikeError(f'{table} is not UTF-8 text: save it as "CSV UTF-8".') from None
    if unknown:
        others = f" ({len(unknown):,} such lines in all)" if len(unknown) > 1 else ""
        raise WhyalikeError(f"{unknown[0]}{others}.")
    return labels


def _rows(table: Path, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not empty, less its empty last cells."""
    with table.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for row in reader:
                if "\0" in "".join(row):
                    raise csv.Error('it holds NUL bytes; save it as "CSV UTF-8"')
                cells = [cell.strip() for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise WhyalikeError(f"{table}, line {line} is not valid CSV: {error}.") from None


def _find_header(table: Path) -> tuple[str, int, list[str]]:
    """The delimiter, line number and cells of the last row above the data to head a path column.

    The last, because a title can look like a header: "File, stock.xlsx".
    """
    for delimiter in _DELIMITERS:
        found = None
        rows = _rows(table, delimiter, strict=False)
        for line, cells in itertools.islice(rows, _HEADER_WITHIN_ROWS):
            if len(cells) > 1 and any(_heading(cell) in _PATH_HEADINGS for cell in cells):
                found = delimiter, line, cells
            elif found and any(by_name(cell.encode()) == "media" for cell in cells):
                break
        if found:
            return found
    raise WhyalikeError(
        f"{table} has no header row that names a 'path' column and a label column, "
        "such as: path,label"
    )


def _path_column(table: Path, header: list[str]) -> int:
    headings = [_heading(cell) for cell in header]
    return _only_column(table, header, next(name for name in _PATH_HEADINGS if name in headings))


def _label_column(table: Path, header: list[str], path_at: int, column: str | None) -> int:
    others = [cell for at, cell in enumerate(header) if cell and at != path_at]
    if column is not None:
        chosen = [cell for cell in others if _heading(cell) == _heading(column)]
        if not chosen:
            raise WhyalikeError(f"{table} has no column {column!r}, only {_listed(others)}.")
    else:
        chosen = [cell for cell in others if _heading(cell) in _LABEL_HEADINGS] or others
        if len(chosen) != 1:
            raise WhyalikeError(
                f"Choose the label column of {table} with --column: {_listed(others)}."
            )
    return _only_column(table, header, _heading(chosen[0]))


def _only_column(table: Path, header: list[str], heading: str) -> int:
    first, *repeats = (at for at, cell in enumerate(header) if cell and _heading(cell) == heading)
    if repeats:
        raise WhyalikeError(f"{table} has more than one column called {header[first]!r}.")
    return first


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names)) or "the paths"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _label(text: str) -> str:
    """The same however it was typed: in capitals or wide letters, or with a full stop."""
    return " ".join(_folded(unicodedata.normalize("NFKC", text)).split()).removesuffix(".")


def _heading(text: str) -> str:
    return re.sub(r"[\s_-]", "", _folded(text))


class _Finder:
    """Finds a file by a path that is absolute, or relative to one of `bases`.

    Windows and macOS let slashes, letter case and accents vary, so where no file has the exact
    name, the only one that differs in these alone is meant.
    """

    def __init__(self, files: Sequence[str], *bases: str) -> None:
        self._bases = bases
        self._files = set(files)
        self._by_loose_name = defaultdict(list)
        for path in files:
            self._by_loose_name[_folded(path)].append(path)

    def find(self, name: str) -> str | None:
        name = os.fsdecode(name.encode())  # As the files' own names were decoded.
        for base, slashed in itertools.product(self._bases, (name, name.replace("\\", "/"))):
            for path in spellings(os.path.join(base, slashed)):
                if path in self._files:
                    return path
                if len(alike := self._by_loose_name.get(_folded(path), [])) == 1:
                    return alike[0]
        return None
