"""The library's format: its files and its tables. docs/format.md describes both."""

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"WHYA")

CATALOGUE_FILE = "catalogue.sqlite"
THUMBNAILS_FILE = "thumbnails.sqlite"
LOCK_FILE = "writer.lock"
HOLDER_FILE = "writer.txt"
SHARDS_FOLDER = "shards"
VIEWS_FOLDER = "views"

# A row id is its file's id shifted left by this, plus 0 for a picture or 1.. for a video's frames.
FRAME_BITS = 11
FRAME_MASK = (1 << FRAME_BITS) - 1


def row_span(file: int) -> tuple[int, int]:
    """The first and last row id that a file can have."""
    return file << FRAME_BITS, file << FRAME_BITS | FRAME_MASK


CATALOGUE = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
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

THUMBNAILS = "CREATE TABLE thumbnails (row INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);"
