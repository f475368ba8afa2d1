"""Mend a video's time stamps, so that they run on from first frame to last.

Three things go wrong. A stray stamp lies far from those around it, and gets the free place among
them. A restart, as where recordings were joined, goes back for good. A leap goes forward by more
than any pause lasts. After either, the stamps continue from the frame before.
"""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import av

Packet = av.Packet[av.VideoStream]

_REORDERED_PACKETS = 16  # The most that may be stored after a frame and yet be shown before it.
_USUAL_REORDERED_PACKETS = 3
_LOOKAHEAD_PACKETS = 64


@dataclass(frozen=True, slots=True)
class Pace:
    """What is normal for one video, in ticks of its stream's time base."""

    frame: int
    jitter: int  # A step up to this size needs no explanation.
    overlap: int  # How far a stamp may lie before the decoding time of an earlier packet.
    longest_pause: int


class Mender:
    """Mends one run of packets, in the order of the file. A sound video's stay as they are."""

    def __init__(self, pace: Pace, first_stamp: int | None = None) -> None:
        """`first_stamp` is the mended stamp of the first packet, where the run starts midway."""
        self.has_mended = False
        self._pace = pace
        self._first_stamp = first_stamp
        self._shift = 0  # From the file's stamps to the mended ones. Those below are the file's.
        self._recent: deque[int] = deque(maxlen=_REORDERED_PACKETS)
        self._latest = 0
        self._decoded_at: int | None = None  # No later packet can be shown before this.

    def mend(self, packets: Iterator[Packet]) -> Iterator[Packet]:
        waiting: deque[Packet] = deque()
        while (packet := waiting.popleft() if waiting else next(packets, None)) is not None:
            stamp = packet.pts
            if stamp is None:  # A bare stream has no stamps.
                stamp = self._latest + self._pace.frame if self._recent else 0
                self.has_mended = True
            elif not self._recent or self._jumps(stamp):
                waiting.extend(itertools.islice(packets, _LOOKAHEAD_PACKETS - len(waiting)))
                stamp = self._settle(stamp, [p.pts for p in waiting if p.pts is not None])
            if not self._recent:
                self._latest = stamp
                if self._first_stamp is not None:
                    self._shift, self._first_stamp = self._first_stamp - stamp, None
            if stamp == packet.pts and packet.dts is not None and packet.dts <= stamp:
                self._decoded_at = packet.dts
            self._latest = max(self._latest, stamp)
            self._recent.append(stamp)
            packet.pts = stamp + self._shift
            yield packet

    def _jumps(self, stamp: int) -> bool:
        return stamp > self._latest + self._pace.jitter or self._goes_back(stamp)

    def _goes_back(self, stamp: int) -> bool:
        return self._decoded_at is not None and stamp < self._decoded_at - self._pace.overlap

    def _settle(self, stamp: int, coming: Sequence[int]) -> int:
        """The stamp to use for a packet that jumps, in the light of those that follow it."""
        if self._is_stray(stamp, coming):
            self.has_mended = True
            return self._free_place(coming)
        if self._recent and (
            self._goes_back(stamp) or stamp - self._latest > self._pace.longest_pause
        ):
            near = (t for t in coming[:_REORDERED_PACKETS] if t >= stamp - self._pace.jitter)
            self._shift += self._latest + self._pace.frame - min([stamp, *near])
            self._recent.clear()
            self._decoded_at = None
            self.has_mended = True
        return stamp

    def _is_stray(self, stamp: int, coming: Sequence[int]) -> bool:
        jitter = self._pace.jitter
        if self._goes_back(stamp):
            steps = itertools.pairwise([stamp, *coming])
            return any(b - a > jitter and not self._goes_back(b) for a, b in steps)
        beyond_reordering = coming[_REORDERED_PACKETS:] or coming[_USUAL_REORDERED_PACKETS:]
        witnesses = beyond_reordering[:3]  # Several, since one of them may be the stray.
        return 2 * sum(later < stamp - jitter for later in witnesses) > len(witnesses)

    def _free_place(self, coming: Sequence[int]) -> int:
        frame = self._pace.frame
        if not self._recent:
            return min(coming) - frame
        taken = [*self._recent, *coming[:_REORDERED_PACKETS]]
        place = min(self._recent)
        if self._decoded_at is not None:
            place = max(place, self._decoded_at)
        while any(2 * abs(place - stamp) < frame for stamp in taken):
            place += frame
        return place
