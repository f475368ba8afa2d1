"""Taking from a library all that format 2 added, for files that the kept one does not have."""

import sqlite3
from contextlib import closing

from whyalike.engine import Library

_BACK = """
PRAGMA user_version = 1;
DROP TABLE encodings; DROP TABLE missing; DROP TABLE outside_dates;
DROP TABLE volumes; DROP TABLE other_files;
ALTER TABLE shards DROP COLUMN encoding;
ALTER TABLE directories DROP COLUMN sidecars;
ALTER TABLE state DROP COLUMN thumbnails;
UPDATE files SET fingerprint = substr(fingerprint, 1, 16);
UPDATE files SET taken = iif(duration, taken + 4 * 3600, NULL);
"""


def with_a_view_of_format_1(library):
    """In place of its own, whose encodings are newer than that format."""
    library.add_view("crcb")
    library.forget_view(*(library.views.keys() - {"crcb"}))
    return library


def as_format_1(library):
    """Closes it, and opens it again. Its pictures have no dates, and its videos wrong ones."""
    library.close()
    with closing(sqlite3.connect(library.path / "catalogue.sqlite")) as connection:
        connection.executescript(_BACK)
    return Library.open(library.path)
