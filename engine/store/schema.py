"""The library's format: its files, its tables and their ids. docs/format.md describes them."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Sequence

import numpy as np

from ..runtime.arrays import Ids

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"WHYA")

CATALOGUE_FILE = "catalogue.sqlite"
THUMBNAILS_FILE = "thumbnails.sqlite"
LOCK_FILE = "writer.lock"
FILLING_LOCK_FILE = "filling.lock"
HOLDER_FILE = "writer.txt"
SHARDS_FOLDER = "shards"
VIEWS_FOLDER = "views"

# A row id is its file's id shifted left by this, plus 0 for a picture or 1.. for a video's frames.
FRAME_BITS = 11
FRAME_MASK = (1 << FRAME_BITS) - 1


def row_span(file: int) -> tuple[int, int]:
    """The first and last row id that a file can have."""
    return file << FRAME_BITS, file << FRAME_BITS | FRAME_MASK


_FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE state (generation INTEGER NOT NULL);
INSERT INTO state VALUES (0);
CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE folders (path BLOB PRIMARY KEY, excludes TEXT NOT NULL);
CREATE TABLE directories (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,           -- Absolute, ending in a separator.
    attached TEXT,                       -- 'mount' or 'link': it may go away and come back.
    problem TEXT
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    directory INTEGER,
    name BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified REAL NOT NULL,
    changed REAL NOT NULL,
    inode INTEGER NOT NULL,
    fingerprint BLOB,                    -- NULL, like the next four, for a file with no codes.
    width INTEGER,
    height INTEGER,
    taken REAL,
    duration REAL,                       -- Videos only.
    problem TEXT,
    UNIQUE (directory, name)
);
CREATE INDEX files_by_date ON files (coalesce(taken, modified), duration)
    WHERE fingerprint IS NOT NULL;
CREATE INDEX files_by_inode ON files (inode);
CREATE INDEX videos ON files (id) WHERE duration IS NOT NULL;
CREATE INDEX skipped ON files (id) WHERE problem IS NOT NULL;
CREATE TABLE frames (row INTEGER PRIMARY KEY, seconds REAL NOT NULL);
CREATE TABLE removed (file INTEGER PRIMARY KEY);  -- Gone, but still in some shard.
CREATE TABLE views (name TEXT NOT NULL UNIQUE, folder TEXT NOT NULL, recipe TEXT NOT NULL);
CREATE TABLE shards (
    name TEXT PRIMARY KEY,
    view TEXT NOT NULL,
    first_row INTEGER NOT NULL,
    count INTEGER NOT NULL,
    checksum TEXT NOT NULL
);
"""

TABLES_OF_FORMAT_2 = """
CREATE TABLE encodings (                 -- `views` names the newest one of each lane.
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    view TEXT NOT NULL,
    folder TEXT NOT NULL,
    recipe TEXT NOT NULL,
    record TEXT                          -- What its view.json should hold.
);
CREATE TABLE missing (                   -- What a file has yet to get.
    file INTEGER NOT NULL,
    encoding TEXT NOT NULL,
    problem TEXT,                        -- Why it cannot, until the file changes.
    PRIMARY KEY (encoding, file)
) WITHOUT ROWID;
CREATE INDEX missing_by_file ON missing (file, encoding);
CREATE INDEX failures ON missing (file) WHERE problem IS NOT NULL;
CREATE TABLE outside_dates (file INTEGER PRIMARY KEY, source TEXT NOT NULL);  -- Sidecar or name.
CREATE TABLE volumes (path BLOB PRIMARY KEY, volume TEXT NOT NULL, inode INTEGER NOT NULL);
CREATE TABLE other_files (               -- Files with odd names, whose first bytes are no media's.
    directory BLOB, name BLOB, size INTEGER, modified REAL, PRIMARY KEY (directory, name)
) WITHOUT ROWID;
"""
FORMAT_2 = f"""
PRAGMA user_version = 2;
ALTER TABLE shards ADD COLUMN encoding TEXT;
ALTER TABLE directories ADD COLUMN sidecars TEXT;
ALTER TABLE state ADD COLUMN thumbnails TEXT;  -- Their file's size and time, as we left it.
{TABLES_OF_FORMAT_2}
"""
CATALOGUE = _FORMAT_1 + FORMAT_2
THUMBNAILS = "CREATE TABLE thumbnails (row INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);"

FILES = "files JOIN directories ON directories.id = files.directory"
IN_SUBTREE = "directories.path >= ? AND directories.path < ?"


def select_ids(connection: sqlite3.Connection, query: str, values: Sequence[object] = ()) -> Ids:
    """The `id` column of a query, with no Python object for each one."""
    (text,) = connection.execute(f"SELECT group_concat(id) FROM ({query})", values).fetchone()
    parsed = [np.empty(0, np.int64)]
    for piece in re.finditer(r".{1,4000}\d*,?", text or ""):
        parsed.append(np.fromstring(piece[0].strip(","), np.int64, sep=","))
        time.sleep(0)  # Parsing holds the interpreter, which a window needs to paint.
    return np.concatenate(parsed)


def as_json(ids: Iterable[int]) -> str:
    """For `json_each(?)`, which takes any number of ids as one parameter."""
    return json.dumps([int(id) for id in ids])
