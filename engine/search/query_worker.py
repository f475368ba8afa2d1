"""What a worker does for a search: encode an example or words, or render a preview."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..encodings import View
from ..indexing.reading import cached_encoder, cached_view, encode
from ..media.file_types import SIDE, Facts, is_video
from ..runtime.arrays import Codes, Pixels
from ..runtime.workers import send
from .query import Example
from .voting import MOST_FRAMES

_threads = ThreadPoolExecutor(2)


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


def encode_example(example: Example, view_folders: Sequence[Path]) -> dict[str, Codes]:
    """For each view: one code, or one for each sampled frame of a clip."""
    views = [cached_view(folder) for folder in view_folders]
    if example.path and is_clip(example):
        from ..media.video import sample_frames

        frames = sample_frames(example.path, MOST_FRAMES, heartbeat=send)
        codes = [_encode(frame.pixels, views) for frame in frames]
    else:
        decoding = _threads.submit(_decode, example, SIDE)
        for view in views:  # In a new process, this takes as long.
            cached_encoder(view.folder).runner(view.name)
        codes = [_encode(decoding.result()[0], views)]
    return {view.name: np.stack([each[view.name] for each in codes]) for view in views}


def _encode(pixels: Pixels, views: Sequence[View]) -> dict[str, Codes]:
    """Someone is waiting, so the views run side by side."""
    codes = _threads.map(lambda view: encode(pixels, [view]), views)
    return {name: code for each in codes for name, code in each.items()}


def encode_words(text: str, view_folder: Path) -> Codes:
    return cached_view(view_folder).word_codes(text)


def encode_palette(colours: Sequence[tuple[int, int, int]], view_folder: Path) -> Codes:
    return cached_view(view_folder).palette_codes(colours)


def render_example(example: Example, side: int, view_folders: Sequence[Path]) -> Preview:
    from ..encodings.palette import dominant_colours

    pixels, facts = _decode(example, side)
    renderings = {view.name: view.render(pixels) for view in map(cached_view, view_folders)}
    palette = [f"#{bytes(colour).hex()}" for colour in dominant_colours(pixels)]
    return Preview(pixels, facts, renderings, palette)


def count_pages(path: str) -> int:
    from ..media import pages

    return pages.count_pages(path)


def _decode(example: Example, side: int) -> tuple[Pixels, Facts]:
    if example.path and is_video(example.path):
        from ..media.video import frame_at

        picture = frame_at(example.path, example.seconds or 0, side, example.region)
    else:
        from ..media.picture import decode_picture

        picture = decode_picture(example.source, side, example.region)
    return picture.pixels, picture.facts
