"""Where the app keeps its files, and how it writes one safely."""

import hashlib
import os
import secrets
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]


def data_folder() -> Path:
    return platformdirs.user_data_path("whyalike", appauthor=False)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("whyalike", appauthor=False)


def default_library() -> Path:
    return data_folder() / "Pictures.whyalike"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, data: bytes | memoryview, mode: int = 0o600) -> None:
    """After a crash `path` is whole, old or new. By default only its owner may read it."""
    draft = path.with_name(f"{secrets.token_hex(8)}.draft")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a rename inside `folder` survive a power cut. Windows needs and allows no such call."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
