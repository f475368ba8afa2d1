"""What a worker does for a search: encode an example, or render a preview."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..encodings.encoding import Encoding, runner
from ..media.file_types import SIDE, Facts, is_video
from ..runtime.arrays import Codes, Pixels
from ..runtime.workers import send
from .query import Example
from .voting import MOST_FRAMES

threads = ThreadPoolExecutor(2)


@dataclass(frozen=True)
class Preview:
    pixels: Pixels
    facts: Facts
    renderings: dict[str, Pixels]  # The picture as each view sees it.
    palette: list[str]


def is_clip(example: Example) -> bool:
    """A whole video, rather than one frame of it."""
    whole = example.seconds is None and example.region is None
    return whole and example.path is not None and is_video(example.path)


def encode_example(
    example: Example, encodings: Sequence[Encoding]
) -> tuple[dict[str, Codes], bytes]:
    """For each encoding one code, or one for each sampled frame of a clip; and its thumbnail."""
    from ..media.thumbnail import encode_thumbnail

    if example.path and is_clip(example):
        from ..media.video import sample_frames

        pictures = [f.pixels for f in sample_frames(example.path, MOST_FRAMES, heartbeat=send)]
    else:
        decoding = threads.submit(decode, example, SIDE)
        for encoding in encodings:  # In a new process, this takes as long.
            runner(encoding.definition.network)
        pictures = [decoding.result()[0]]

    def encode(encoding: Encoding) -> Codes:
        return np.concatenate([encoding.encode(encoding.prepare(one)[None]) for one in pictures])

    # Someone is waiting, so the encodings run side by side, the slowest first.
    ordered = sorted(encodings, key=lambda encoding: -encoding.definition.cpu_seconds)
    codes = dict(zip((one.name for one in ordered), threads.map(encode, ordered), strict=True))
    return codes, encode_thumbnail(pictures[0])


def render_example(example: Example, side: int, encodings: Sequence[Encoding]) -> Preview:
    from ..encodings.palette import palette_of

    pixels, facts = decode(example, side)
    renderings = {one.record.name: one.definition.render(pixels) for one in encodings}
    palette = [f"#{bytes(colour).hex()}" for colour in palette_of(pixels).without_backdrop]
    return Preview(pixels, facts, renderings, palette)


def modified_at(example: Example) -> int:
    """For a cache's key, so that a file is read again once it has changed."""
    return os.stat(example.path).st_mtime_ns if example.path else 0


def count_pages(path: str) -> int:
    from ..media import pages

    return pages.count_pages(path)


def decode(example: Example, side: int) -> tuple[Pixels, Facts]:
    if example.path and is_video(example.path):
        from ..media.video import frame_at

        picture = frame_at(example.path, example.seconds or 0, side, example.region)
    else:
        from ..media.picture import decode_picture

        picture = decode_picture(example.source, side, example.region)
    return picture.pixels, picture.facts
