"""One open video, through PyAV: its facts, its packets, and its frames as upright pixels."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard, Disposition
from av.video.reformatter import Interpolation, VideoReformatter
from PIL import Image

from ..arrays import Pixels
from ..disk import StrPath
from ..errors import UnreadableFile
from .colour import from_code_points
from .files import open_regular
from .formats import HEAD_BYTES, why_no_video
from .framing import Request, turned
from .kinds import Facts, check_size
from .metadata import wall_clock

MAX_FRAME_PIXELS = 70_000_000  # Twice 8K. A decoder holds a dozen frames or more.
Packet = av.Packet[av.VideoStream]

NO_FRAME = "no frame of the video can be decoded"

_OPTIONS = {
    # FFmpeg goes by content, and some of its formats are lists of other files or of URLs.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv",
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_FRAME_PIXELS),
}
_ORIENTATIONS = {  # By the signs of a display matrix's four turning entries.
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
_THREADED_PIXELS = 1280 * 720  # Smaller frames decode too quickly for a second thread to pay.
_SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@contextmanager
def open_clip(path: StrPath) -> Iterator["Clip"]:
    # By descriptor, so that the name means nothing to FFmpeg.
    with open_regular(path) as named, open(named.fileno(), "rb", closefd=False) as file:
        try:
            container = av.open(file, "r", options=_OPTIONS)
        except (av.FFmpegError, OSError) as error:
            named.seek(0)
            raise UnreadableFile(why_no_video(named.read(HEAD_BYTES))) from error
        with container:
            yield Clip(container)


class Clip:
    def __init__(self, container: InputContainer) -> None:
        films = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        if not films:
            raise UnreadableFile(
                "holds only sound" if container.streams.audio else "holds no video"
            )
        self._container = container
        self._stream = max(films, key=lambda stream: Disposition.default in stream.disposition)
        self._decoder = self._stream.cctx
        if self._decoder is None or not self._stream.time_base:
            raise UnreadableFile("the video's codec is unknown")
        check_size(self._decoder.width, self._decoder.height, MAX_FRAME_PIXELS)
        for stream in container.streams:
            if stream is not self._stream:
                stream.discard = Discard.all
        self._decoder.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        self._decoder.thread_type = "AUTO"
        self._decoder.thread_count = 1 + (
            self._decoder.width * self._decoder.height >= _THREADED_PIXELS
        )
        self._tick = float(self._stream.time_base)
        self._start = self._stream.start_time or 0
        self._scaler = VideoReformatter()
        self.frame_rate = float(self._stream.average_rate or self._stream.guessed_rate or 0)
        self.steps = 0  # Packets read or decoded: it grows as long as nothing hangs.

        first = next(self.frames(self._read()), None)
        if first is None:
            raise UnreadableFile(NO_FRAME)
        aspect = float(self._stream.sample_aspect_ratio or 1)
        self._size = max(1, round(first.width * aspect)), first.height
        self._orientation = _orientation(first)
        check_size(*self._size, MAX_FRAME_PIXELS)

    def facts(self) -> Facts:
        width, height = turned(self._size, self._orientation)
        return Facts(width, height, _taken(self._container.metadata), self.duration())

    def skip_unreferenced_frames(self) -> None:
        if self._container.format.name != "avi":  # It times frames by their place in the file.
            self._decoder.skip_frame = "NONREF"

    def duration(self) -> float:
        if self._stream.duration and self._stream.duration > 0:
            return self._stream.duration * self._tick
        if self._container.duration and self._container.duration > 0:
            return self._container.duration / av.time_base
        # A recording that was never finished states none.
        return max(map(self.seconds, self.packets()), default=0)

    def seconds(self, timed: Packet | av.VideoFrame) -> float:
        return max(0, (timed.pts or 0) - self._start) * self._tick

    def packets(self, seconds: float = 0) -> Iterator[Packet]:
        """In decoding order, from a key frame at or before `seconds`, with the decoder reset."""
        self._decoder.flush_buffers()
        for early in (0, 1, 10):  # Some containers seek by guesswork, and land late.
            if seconds > early and self._seek(seconds - early):
                packets = itertools.dropwhile(lambda packet: not packet.is_keyframe, self._read())
                key = next(packets, None)
                if key is not None and self.seconds(key) <= seconds + self._tick / 2:
                    return itertools.chain([key], packets)
        self._rewind()
        return self._read()

    def decode(self, packet: Packet | None) -> list[av.VideoFrame]:
        """The frames that are now ready. With None: all that remain, and the decoder is reset."""
        self.steps += 1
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
        rgb = self._scaler.reformat(frame, *size, "rgb24", interpolation=_SCALING, threads=1)
        image = Image.fromarray(rgb.to_ndarray())
        if request.region:
            image = image.resize(framing.reduced, Image.Resampling.BICUBIC, framing.box_in(size))
        image = from_code_points(image, frame.color_primaries, frame.color_trc)
        return np.array(framing.turn(image))

    def _seek(self, seconds: float) -> bool:
        try:
            self._container.seek(self._start + round(seconds / self._tick), stream=self._stream)
        except (av.FFmpegError, OverflowError):
            return False
        return True

    def _rewind(self) -> None:
        if not self._seek(-10):
            self._seek(0)

    def _read(self) -> Iterator[Packet]:
        with suppress(av.FFmpegError):  # A video that is cut off counts as far as it goes.
            for packet in self._container.demux(self._stream):
                self.steps += 1
                if packet.size:
                    if packet.pts is None:
                        packet.pts = packet.dts
                    yield packet


def _orientation(frame: av.VideoFrame) -> int:
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return 1
    turn = np.frombuffer(bytes(side_data), np.int32)[[0, 1, 3, 4]].astype(float)
    a, b, c, d = (np.sign(turn) * (np.abs(turn) > np.abs(turn).max() / 100)).astype(int).tolist()
    return _ORIENTATIONS.get((a, b, c, d), 1)


def _taken(metadata: dict[str, str]) -> float | None:
    for key in ("com.apple.quicktime.creationdate", "creation_time"):  # Apple's is local time.
        with suppress(KeyError, ValueError):
            return wall_clock(datetime.fromisoformat(metadata[key]))
    return None
