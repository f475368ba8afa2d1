"""A video as the pictures that stand for it. PyAV loads only when one is opened."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..runtime.arrays import Pixels
from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile, WhyalikeError
from .file_types import SIDE, Facts, Region
from .framing import Request
from .picture import Picture

MAX_FRAMES = 1800
# Pixels a side: enough to average noise away, few enough to see a small thing move.
_REPEAT_BLOCK = 8
_REPEAT_LEVELS = 6
_ROUNDING_S = 0.001  # Of a frame's time, as it is given out.
_REFRESH_S = 10


@dataclass(frozen=True, slots=True)
class Frame:
    seconds: float
    pixels: Pixels


def probe_video(path: StrPath) -> Facts:
    from .clip import open_clip

    with open_clip(path) as clip:
        return clip.facts()


def sample_frames(
    path: StrPath, limit: int = MAX_FRAMES, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Frame]:
    """About one a second and at most `limit`, without those that repeat the one before.

    The next frame is decoded while the caller works on this one. `heartbeat` is called in the
    caller's thread, every second or so, for as long as the decoder gets anywhere.
    """
    from .clip import open_clip
    from .sampling import spaced_frames
    from .track import NO_FRAME

    with open_clip(path) as clip, ThreadPoolExecutor(1) as reader:

        def read() -> Iterator[Frame]:
            for frame in spaced_frames(clip, limit):
                yield Frame(round(clip.seconds(frame), 3), clip.pixels(frame, Request(SIDE)))

        frames = read()
        coming = reader.submit(next, frames, None)
        kept = None
        while True:
            steps = clip.steps
            is_ready = wait([coming], timeout=1).done
            if is_ready or clip.steps > steps:
                heartbeat()
            if not is_ready:
                continue
            if (frame := coming.result()) is None:
                break
            coming = reader.submit(next, frames, None)
            blocks = np.asarray(Image.fromarray(frame.pixels).reduce(_REPEAT_BLOCK), np.int16)
            if kept is None or np.abs(blocks - kept).max() > _REPEAT_LEVELS:
                kept = blocks
                yield frame
    if kept is None:
        raise UnreadableFile(NO_FRAME)


def frame_at(
    path: StrPath, seconds: float, side: int = SIDE, region: Region | None = None
) -> Picture:
    """The first frame shown at or after `seconds`; past the end, the last one."""
    from .clip import open_clip
    from .track import NO_FRAME

    if not 0 <= seconds < float("inf"):
        raise WhyalikeError(f"a video has no moment at {seconds} seconds")
    with open_clip(path) as clip:
        facts = clip.facts()
        found = None
        # Where a stream refreshes its picture gradually, its key frames give nothing for a while.
        for start in (seconds, seconds - _REFRESH_S, 0):
            found, is_early_enough = None, False
            for found in clip.frames(clip.packets(start + _ROUNDING_S)):
                is_early_enough |= clip.seconds(found) <= seconds + _ROUNDING_S
                if clip.seconds(found) >= seconds - _ROUNDING_S:
                    break
            if is_early_enough:
                break
        if found is None:
            raise UnreadableFile(NO_FRAME)
        return Picture(clip.pixels(found, Request(side, region)), facts)
