"""What a worker does with one file: decode it once, for every view and the thumbnail."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..encodings import Encoder, View, load_view
from ..media.file_types import Facts, is_video
from ..runtime.arrays import Codes, Pixels
from ..runtime.workers import send
from .fingerprint import fingerprint


class Row(NamedTuple):
    """A picture or a frame, on its way to the store."""

    seconds: float | None
    thumbnail: bytes
    arrays: Mapping[str, NDArray[Any]]  # By view: its code, or its input where a GPU encodes.


cached_view = cache(load_view)


@cache
def cached_encoder(folder: Path) -> Encoder:
    return Encoder([cached_view(folder)])


def encode(pixels: Pixels, views: Sequence[View]) -> dict[str, Codes]:
    """One code for each view, on this CPU."""
    codes = {}
    for view in views:
        features = cached_encoder(view.folder).features(view.name, view.prepare(pixels)[None])
        codes[view.name] = view.code(features)[0]
    return codes


def load_networks(view_folders: Sequence[Path], encodes: bool) -> None:
    """Run first, so that a fault of the views or the installation is not blamed on a file."""
    _row(None, np.zeros((8, 8, 3), np.uint8), view_folders, encodes)


def read_file(path: bytes, view_folders: Sequence[Path], encodes: bool) -> tuple[bytes, Facts]:
    """Sends each Row as it is made, and returns the file's fingerprint and facts."""
    name = os.fsdecode(path)
    content = fingerprint(path)  # First: were the file rewritten meanwhile, the next run can tell.
    if is_video(name):
        from ..media.video import probe_video, sample_frames

        facts = probe_video(name)
        for frame in sample_frames(name, heartbeat=send):
            send(_row(frame.seconds, frame.pixels, view_folders, encodes))
    else:
        from ..media.picture import decode_picture

        picture = decode_picture(name)
        facts = picture.facts
        send(_row(None, picture.pixels, view_folders, encodes))
    return content, facts


def _row(seconds: float | None, pixels: Pixels, folders: Sequence[Path], encodes: bool) -> Row:
    from ..media.thumbnail import encode_thumbnail

    views = [cached_view(folder) for folder in folders]
    arrays = encode(pixels, views) if encodes else {v.name: v.prepare(pixels) for v in views}
    return Row(seconds, encode_thumbnail(pixels), arrays)
