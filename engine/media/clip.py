"""One open video, through PyAV: its facts, its packets, and its frames as upright pixels."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from ..runtime.arrays import Pixels
from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile
from .colour import BT2020, from_code_points
from .containers import MAX_FRAME_PIXELS
from .file_types import Facts, check_size
from .framing import Request, turned
from .timeline import Packet
from .track import NO_FRAME, Track, open_track

_ORIENTATIONS = {  # By the signs of a display matrix's four turning entries.
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
_UNSPECIFIED = 2  # A code point of ITU-T H.273.
_THREADED_PIXELS = 1280 * 720  # Smaller frames decode too quickly for a second thread to pay.
_SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@contextmanager
def open_clip(path: StrPath) -> Iterator[Clip]:
    with open_track(path) as track:
        yield Clip(track)


class Clip:
    def __init__(self, track: Track) -> None:
        self._track = track
        decoder = track.stream.cctx
        assert decoder is not None
        self._decoder = decoder
        check_size(decoder.width, decoder.height, MAX_FRAME_PIXELS)
        decoder.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        decoder.thread_type = "AUTO"
        decoder.thread_count = 1 + (decoder.width * decoder.height >= _THREADED_PIXELS)
        self._scaler = VideoReformatter()
        self._decoded_packets = 0

        first = next(self.frames(track.opening_packets()), None)
        if first is None:
            raise UnreadableFile(NO_FRAME)
        aspect = float(track.stream.sample_aspect_ratio or 1)
        self._size = max(1, round(first.width * aspect)), first.height
        self._orientation = _orientation(first)
        check_size(*self._size, MAX_FRAME_PIXELS)

    @property
    def steps(self) -> int:
        """Packets read or decoded: it grows as long as nothing hangs."""
        return self._track.steps + self._decoded_packets

    @property
    def frame_rate(self) -> float:
        return self._track.frame_rate()

    def facts(self) -> Facts:
        width, height = turned(self._size, self._orientation)
        return Facts(width, height, self._track.taken(), self.duration())

    def skip_unreferenced_frames(self) -> None:
        if not self._track.is_timed_by_place():
            self._decoder.skip_frame = "NONREF"

    def duration(self) -> float:
        return self._track.duration()

    def seconds(self, timed: Packet | av.VideoFrame) -> float:
        return self._track.seconds(timed.pts)

    def packets(self, seconds: float = 0) -> Iterator[Packet]:
        """In decoding order, from a key frame at or before `seconds`, with the decoder reset."""
        self._decoder.flush_buffers()
        return self._track.packets(seconds)

    def decode(self, packet: Packet | None) -> list[av.VideoFrame]:
        """The frames that are now ready. With None: all that remain, and the decoder is reset."""
        self._decoded_packets += 1
        frames = []
        with suppress(av.FFmpegError):  # Frames after a damaged one may be sound.
            frames = self._decoder.decode(packet)
        if packet is None:
            self._decoder.flush_buffers()
        return frames

    def frames(self, packets: Iterator[Packet]) -> Iterator[av.VideoFrame]:
        for packet in itertools.chain(packets, [None]):
            yield from self.decode(packet)

    def pixels(self, frame: av.VideoFrame, request: Request) -> Pixels:
        framing = request.framing(self._size, self._orientation)
        size = framing.least if request.region else framing.reduced
        rgb = self._scaler.reformat(
            frame, *size, "rgb24", _unstated_matrix(frame), interpolation=_SCALING, threads=1
        )
        image = Image.fromarray(rgb.to_ndarray())
        if request.region:
            image = image.resize(framing.reduced, Image.Resampling.BICUBIC, framing.box_in(size))
        image = from_code_points(image, frame.color_primaries, frame.color_trc)
        return np.array(framing.turn(image))


def _unstated_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """What players assume of a video that names no colour matrix. FFmpeg would assume BT.601."""
    if frame.colorspace != _UNSPECIFIED:
        return None
    if frame.color_primaries == BT2020:
        return Colorspace.BT2020
    is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    return Colorspace.ITU709 if is_hd else None


def _orientation(frame: av.VideoFrame) -> int:
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return 1
    turn = np.frombuffer(bytes(side_data), np.int32)[[0, 1, 3, 4]].astype(float)
    a, b, c, d = (np.sign(turn) * (np.abs(turn) > np.abs(turn).max() / 100)).astype(int).tolist()
    return _ORIENTATIONS.get((a, b, c, d), 1)
