"""Shards: HDF5 files of one encoding's codes, written once and never changed."""

import io
import secrets
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from ..runtime.arrays import Codes, Ids
from ..runtime.disk import write_atomically
from ..runtime.errors import WhyalikeError
from .schema import SHARDS_FOLDER


class Shard(NamedTuple):
    """A shard's entry in the catalogue."""

    name: str
    lane: str
    first_row: int
    row_count: int
    checksum: str
    encoding: str


class DamagedShard(WhyalikeError):
    pass


def write_shard(
    library: Path, lane: str, encoding: str, recipe: str, rows: Ids, codes: Codes
) -> Shard:
    import h5py

    # Built in memory: HDF5 does not recover from a failed write, as on a full disk.
    buffer = io.BytesIO()
    order = np.argsort(rows, kind="stable")
    with h5py.File(buffer, "w", alignment_interval=64, alignment_threshold=1) as file:
        file.attrs.update(view=lane, recipe=recipe)
        file["rows"] = rows[order]
        file["codes"] = codes[order]
    name = f"{lane}-{secrets.token_hex(8)}.h5"
    write_atomically(library / SHARDS_FOLDER / name, buffer.getbuffer())
    checksum = xxhash.xxh3_128_hexdigest(buffer.getbuffer())
    return Shard(name, lane, int(rows[order[0]]), len(rows), checksum, encoding)


def read_shard(library: Path, shard: Shard) -> tuple[Ids, Codes]:
    """Its row ids, ascending, and their codes."""
    import h5py

    path = library / SHARDS_FOLDER / shard.name
    try:
        content = np.fromfile(path, np.uint8)
        if xxhash.xxh3_128_hexdigest(content.data) == shard.checksum:
            # HDF5 only says where the arrays lie in the bytes already read and checked.
            with h5py.File(path, "r", locking=False) as file:
                rows, codes = (
                    np.ndarray(data.shape, data.dtype, content, data.id.get_offset())
                    for data in (file["rows"], file["codes"])
                )
            return rows, codes
    except FileNotFoundError:
        pass
    raise DamagedShard(f"The shard {path} is damaged or missing: index again to rebuild it.")
