"""From format 1 to format 2, which only adds to it.

A reader never migrates, since the library may be read-only or busy. It sees format 2 through
temporary tables. The first writer migrates, in one transaction.
"""

import sqlite3
from pathlib import Path

from . import coverage, schema

_SEEN_AS_FORMAT_2 = f"""
{schema.TABLES_OF_FORMAT_2.replace("CREATE TABLE", "CREATE TEMP TABLE")}
DROP TABLE temp.encodings;
CREATE TEMP VIEW encodings AS
    SELECT rowid AS id, name, name AS view, folder, recipe, NULL AS record FROM main.views;
CREATE TEMP VIEW shards AS
    SELECT name, view, first_row, count, checksum, view AS encoding FROM main.shards;
"""

_FROM_FORMAT_1 = f"""
INSERT INTO encodings SELECT rowid, name, name, folder, recipe, NULL FROM views;
UPDATE shards SET encoding = view;

-- Format 1 read only EXIF, took a video's UTC for local time, and dated some RAW files to 1970.
UPDATE files SET taken = NULL WHERE abs(taken) < 2 * 86400;
INSERT INTO missing SELECT id, '{coverage.DATE}', NULL FROM files
    WHERE width AND (taken IS NULL OR duration IS NOT NULL);

-- It also refused ordinary files, and blamed files for its own faults. Those are read again.
UPDATE files SET changed = 0 WHERE problem IS NOT NULL;
"""


def see_as_format_2(connection: sqlite3.Connection) -> None:
    connection.executescript(_SEEN_AS_FORMAT_2)


def migrate(connection: sqlite3.Connection, library: Path) -> None:
    with connection:
        connection.executescript(f"BEGIN IMMEDIATE; {schema.FORMAT_2} {_FROM_FORMAT_1}")
        for (encoding,) in connection.execute("SELECT name FROM encodings").fetchall():
            coverage.recount(connection, library, encoding)
