"""A video's picture stream as packets on one sound timeline. Nothing is decoded here.

Most files state their length and can seek by time, and a few spot checks confirm it. Any other is
surveyed: read through once, to learn its true length and where its key frames lie.
"""

import itertools
import math
import os
import statistics
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import BinaryIO, NamedTuple

import av
from av.format import Flags
from av.stream import Discard, Disposition

from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile
from .containers import open_container
from .files import open_regular
from .formats import HEAD_BYTES, why_no_video
from .timeline import Mender, Pace, Packet
from .video_dates import date_in_video

NO_FRAME = "no frame of the video can be decoded"

_USUAL_FRAME_RATE = 25
_JITTER_S, _JITTER_FRAMES = 0.5, 5
# A broadcast or camcorder stream has a running clock, while a screen recording may stand still.
_STREAM_PAUSE_S, _FILE_PAUSE_S, _PAUSE_FRAMES = 10, 1800, 20
_END_TOLERANCE_S = 2  # The sound may outlast the picture.
_SPOT_CHECKS = 24
_SMALL_STREAM_BYTES = 4 << 20  # Below this, reading through is as quick as the spot checks.
_SPOT_RATIO = 1.5


class _KeyFrame(NamedTuple):
    stamp: int  # Mended.
    position: int | None  # In bytes.


@dataclass(frozen=True, slots=True)
class _Survey:
    start: int  # In ticks.
    end: int
    packet_count: int
    key_frames: list[_KeyFrame]
    can_seek_by_time: bool


# Indexing, and the window, open one video several times running. The key is the file's identity.
_last_survey: dict[tuple[int, ...], _Survey | None] = {}


@contextmanager
def open_track(path: StrPath) -> Iterator[Track]:
    # By descriptor, so that the name means nothing to FFmpeg.
    with open_regular(path) as named, open(named.fileno(), "rb", closefd=False) as file:
        track = Track(file)
        try:
            yield track
        finally:
            track.close()


class Track:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._open()
        if self.stream.cctx is None or not self.stream.time_base:
            self.close()
            raise UnreadableFile("the video's codec is unknown")
        self.steps = 0  # Packets read.
        self._tick = float(self.stream.time_base)
        flags = Flags(self._container.format.flags)
        self._is_bare = Flags.no_timestamps in flags
        # MPEG streams have no index or header, so they can be cut and joined at any byte.
        self._is_stream = self._container.format.name in ("mpegts", "mpeg")
        frame_s = 1 / float(self.stream.guessed_rate or _USUAL_FRAME_RATE)
        pause_s = _STREAM_PAUSE_S if self._is_stream else _FILE_PAUSE_S
        jitter_s = max(_JITTER_S, _JITTER_FRAMES * frame_s)
        self._pace = Pace(
            frame=max(1, self._ticks(frame_s)),
            jitter=self._ticks(jitter_s),
            # A stream states its decoding times, while in other files FFmpeg may guess them.
            overlap=self._ticks(_JITTER_FRAMES * frame_s if self._is_stream else jitter_s),
            longest_pause=self._ticks(max(pause_s, _PAUSE_FRAMES * min(frame_s, pause_s))),
        )
        self._stated_start = self.stream.start_time or 0
        self._stated_duration = self._duration_in_header()
        self._stated_rate = float(self.stream.average_rate or self.stream.guessed_rate or 0)
        first = next(self._read(), None)
        if first is None:
            self.close()
            raise UnreadableFile(NO_FRAME)
        self._first = first
        self._first_mark = _mark(first)

    def taken(self) -> float | None:
        tags = {**self.stream.metadata, **self._container.metadata}
        return date_in_video(tags, bytes(self._first))

    def close(self) -> None:
        self._container.close()

    def opening_packets(self) -> Iterator[Packet]:
        """Straight after opening: the packets as they are, with no seeking and no checks."""
        return itertools.chain([self._first], self._read())

    def is_timed_by_place(self) -> bool:
        """Whether stamps follow the order of the file, rather than the order of showing."""
        return self._container.format.name in ("avi", "h264", "hevc")

    def duration(self) -> float:
        if self._survey is None:
            return self._stated_duration
        return (self._survey.end - self._survey.start) * self._tick

    def frame_rate(self) -> float:
        if self._survey is None or self._survey.can_seek_by_time:
            return self._stated_rate
        return min(self._survey.packet_count / self.duration(), 1 / (self._pace.frame * self._tick))

    def seconds(self, stamp: int | None) -> float:
        return max(0, (stamp or 0) - self._start) * self._tick

    def packets(self, seconds: float) -> Iterator[Packet]:
        """In decoding order, from a key frame at or before `seconds`."""
        if self._survey is not None and not self._survey.can_seek_by_time:
            return self._packets_by_survey(self._survey, self._start + self._ticks(seconds))
        # A pause that the checks let pass is kept, since a seek past it could not know of it.
        longest_pause = max(self._pace.longest_pause, self._ticks(self.duration()))
        mender = Mender(replace(self._pace, longest_pause=longest_pause))
        for early in (0, 1, 10):  # Some containers seek by guesswork, and land late.
            if seconds > early and self._seek(self._start + self._ticks(seconds - early)):
                packets = self._from_the_next_key_frame()
                opening = list(itertools.islice(packets, 2))
                if opening and self._is_in_time(opening[0], opening[-1], seconds):
                    return mender.mend(itertools.chain(opening, packets))
        return mender.mend(self._from_the_start())

    def _is_in_time(self, key: Packet, following: Packet, seconds: float) -> bool:
        # A stream is searched by its stamps, so a seek may land on a stray one.
        step = (following.pts or 0) - (key.pts or 0)
        is_stray = self._is_stream and step > 2 * self._pace.jitter
        return self.seconds(key.pts) <= seconds + self._tick / 2 and not is_stray

    def _packets_by_survey(self, survey: _Survey, stamp: int) -> Iterator[Packet]:
        earlier = [key for key in survey.key_frames if key.stamp <= stamp]
        if len(earlier) < 2:
            return Mender(self._pace).mend(self._from_the_start())
        key = earlier[-1]
        if self._is_stream and key.position is not None and self._seek_to_byte(key.position):
            packets = self._from_the_next_key_frame()
            found = next(packets, None)
            if found is not None and found.pos == key.position:
                return Mender(self._pace, key.stamp).mend(itertools.chain([found], packets))
        return itertools.dropwhile(
            lambda packet: not (packet.is_keyframe and packet.pts == key.stamp),
            Mender(self._pace).mend(self._from_the_start()),
        )

    @cached_property
    def _start(self) -> int:
        return self._stated_start if self._survey is None else self._survey.start

    @cached_property
    def _survey(self) -> _Survey | None:
        """None where the header can be trusted."""
        file = os.fstat(self._file.fileno())
        identity = file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
        with suppress(KeyError):
            return _last_survey[identity]
        survey = None if self._is_header_true(file.st_size) else self._read_through()
        _last_survey.clear()
        _last_survey[identity] = survey
        return survey

    def _is_header_true(self, size: int) -> bool:
        if self._is_bare or not self._stated_duration:
            return False
        if self._is_stream:
            return self._runs_evenly(size)
        counted_ticks = self.stream.frames * self._pace.frame
        is_counted = abs(counted_ticks - self._ticks(self._stated_duration)) <= self._pace.jitter
        return is_counted or self._is_filled()

    def _read_through(self) -> _Survey:
        mender = Mender(self._pace)
        stamps, key_frames = [], []
        for packet in mender.mend(self._from_the_start()):
            assert packet.pts is not None
            if not packet.is_discard:
                stamps.append(packet.pts)
            if packet.is_keyframe:
                key_frames.append(_KeyFrame(packet.pts, packet.pos))
        if not stamps:
            raise UnreadableFile(NO_FRAME)
        is_plain = not (mender.has_mended or self._is_bare or self._is_stream)
        return _Survey(stamps[0], max(stamps) + self._pace.frame, len(stamps), key_frames, is_plain)

    def _is_filled(self) -> bool:
        """Whether frames last to the stated end, with no leap on the way."""
        end = self._stated_start + self._ticks(self._stated_duration)
        longest_pause = self._pace.longest_pause
        tolerance = max(self._ticks(_END_TOLERANCE_S), self._pace.jitter)
        for stamp in range(self._stated_start + longest_pause, end, longest_pause // 2 + 1):
            if not self._seek(stamp, any_frame=True):
                return False
            stamps = (packet.pts for packet in self._read() if packet.pts is not None)
            if next((t for t in stamps if t >= stamp), math.inf) > stamp + longest_pause // 2:
                return False
        if not self._seek(end - self._pace.jitter, any_frame=True):
            return False
        mender = Mender(self._pace)
        last = max((packet.pts or 0 for packet in mender.mend(self._read())), default=-math.inf)
        return not mender.has_mended and abs(end - last) <= tolerance

    def _runs_evenly(self, size: int) -> bool:
        """Whether a stream's clock rises through the file at a steady rate."""
        if size < _SMALL_STREAM_BYTES:
            return False
        spacing = size // _SPOT_CHECKS
        # The spots lie closer at the start, where a short recording could hide between two.
        half_a_second = max(1, size / self._stated_duration / 2)
        closer = (round(half_a_second * _SPOT_RATIO**n) for n in itertools.count())
        early = itertools.takewhile(lambda position: position < spacing, closer)
        stamps: list[int] = []
        for position in (0, *early, *range(spacing, size - spacing // 2, spacing)):
            if not self._seek_to_byte(position):
                return False
            stamps += itertools.islice((p.dts for p in self._read() if p.dts is not None), 1)
        if len(stamps) < _SPOT_CHECKS // 2:
            return False
        stamps.append(self._stated_start + self._ticks(self._stated_duration))
        steps = [after - before for before, after in itertools.pairwise(stamps)]
        usual = statistics.median(steps[-_SPOT_CHECKS:])
        starts_as_stated = abs(stamps[0] - self._stated_start) <= self._pace.jitter
        is_steady = min(steps) >= 0 and max(steps) < 3 * usual + self._pace.longest_pause
        return starts_as_stated and is_steady

    def _duration_in_header(self) -> float:
        """0 where there is none, as in a recording that was never finished."""
        if self._container.duration_estimation_method == "bitrate":  # A mere guess.
            return 0
        if self.stream.duration and self.stream.duration > 0:
            return self.stream.duration * self._tick
        return max(0, self._container.duration or 0) / av.time_base

    def _from_the_next_key_frame(self) -> Iterator[Packet]:
        return itertools.dropwhile(lambda packet: not packet.is_keyframe, self._read())

    def _from_the_start(self) -> Iterator[Packet]:
        if self._is_stream:
            has_moved = self._seek_to_byte(0)
        else:
            early = self._stated_start - self._ticks(10)
            has_moved = not self._is_bare and (self._seek(early) or self._seek(self._stated_start))
        if has_moved:
            packets = self._read()
            first = next(packets, None)
            if first is not None and _mark(first) == self._first_mark:
                return itertools.chain([first], packets)
        self.close()
        self._open()
        return self._read()

    def _open(self) -> None:
        try:
            self._container = container = open_container(self._file)
        except (av.FFmpegError, OSError) as error:
            self._file.seek(0)
            raise UnreadableFile(why_no_video(self._file.read(HEAD_BYTES))) from error
        films = [
            s for s in container.streams.video if Disposition.attached_pic not in s.disposition
        ]
        if not films:
            reason = "holds only sound" if container.streams.audio else "holds no video"
            self.close()
            raise UnreadableFile(reason)
        self.stream = max(films, key=lambda stream: Disposition.default in stream.disposition)
        for stream in container.streams:
            if stream is not self.stream:
                stream.discard = Discard.all

    def _ticks(self, seconds: float) -> int:
        return round(seconds / self._tick)

    def _seek(self, stamp: int, any_frame: bool = False) -> bool:
        try:
            self._container.seek(stamp, stream=self.stream, any_frame=any_frame)
        except av.FFmpegError, OverflowError:
            return False
        return True

    def _seek_to_byte(self, position: int) -> bool:
        try:
            self._container.seek(position, unsupported_byte_offset=True)
        except av.FFmpegError:
            return False
        return True

    def _read(self) -> Iterator[Packet]:
        with suppress(av.FFmpegError):  # A video that is cut off counts as far as it goes.
            for packet in self._container.demux(self.stream):
                self.steps += 1
                if packet.size:
                    if packet.pts is None:
                        packet.pts = packet.dts
                    yield packet


def _mark(packet: Packet) -> tuple[int | None, ...]:
    return packet.pos, packet.size, packet.pts
