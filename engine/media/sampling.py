"""Take one frame from each slot of a video's time, and decode as little else as possible.

A key frame decodes alone, so a slot that has one takes it. Other packets wait in a backlog, which
is decoded only if a slot without a key frame needs it, and then without the frames that no other
frame refers to. Phones write a key frame every second, so only one frame in thirty is decoded.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator

import av

from .clip import Clip
from .timeline import Packet

_SEEK_STEP = 20  # Seconds a slot, above which seeking beats reading straight through.
_FEW_FRAMES = 20  # In a slot. With fewer, a run of skipped frames could fill a whole one.
_MAX_BACKLOG = 300  # Packets.


def spaced_frames(clip: Clip, limit: int) -> Iterator[av.VideoFrame]:
    """One a second, or `limit` of them spread over the whole video where that is fewer."""
    step = max(1, clip.duration() / (limit - 0.5))  # Slot n is centred on n steps.
    if clip.frame_rate * step < _FEW_FRAMES:
        return itertools.islice(_on_screen_at_each_step(clip, step), limit)
    clip.skip_unreferenced_frames()
    if step < _SEEK_STEP:
        return itertools.islice(_Sampler(clip, step).sample(clip.packets()), limit)
    return _seek_to_each_slot(clip, step, limit)


def _on_screen_at_each_step(clip: Clip, step: float) -> Iterator[av.VideoFrame]:
    """For slide shows and the like, where every frame is decoded."""
    due, shown = 0.0, None
    for frame in clip.frames(clip.packets()):
        seconds = clip.seconds(frame) - 1e-6
        if shown is not None and seconds > due:
            yield shown
            due = math.ceil(seconds / step) * step
        shown = frame
    if shown is not None:
        yield shown


def _seek_to_each_slot(clip: Clip, step: float, limit: int) -> Iterator[av.VideoFrame]:
    latest = -1.0
    for slot in range(limit):
        packets = clip.packets(max(0, slot - 0.5) * step)
        frame = next(_Sampler(clip, step, slot).sample(packets), None)
        if frame is None:
            return
        if clip.seconds(frame) > latest:
            latest = clip.seconds(frame)
            yield frame


class _Sampler:
    def __init__(self, clip: Clip, step: float, slot: int = 0) -> None:
        self._clip = clip
        self._step = step
        self._slot = slot  # The first that has no frame yet.
        self._choice: Packet | None = None  # Its frame, unless a key frame turns up.
        self._backlog: deque[Packet | None] = deque()  # None resets the decoder.
        self._wanted: deque[float] = deque()  # Chosen times that the decoder has yet to give.
        self._spare: av.VideoFrame | None = None  # Its last frame, where that was not wanted.
        self._keys_stand_alone = True

    def sample(self, packets: Iterable[Packet]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            seconds = self._clip.seconds(packet)
            slot = math.floor(seconds / self._step + 0.5)
            if slot > self._slot:
                yield from self._decode_choice()
                self._slot = slot
            is_due = slot == self._slot and not packet.is_discard  # Trimmed off by an editor.
            if packet.is_keyframe and self._keys_stand_alone:
                self._backlog = deque([None])
                self._choice = None
                if is_due:
                    yield from self._decode_key(packet)
            self._backlog.append(packet)
            if is_due and slot == self._slot and self._is_better(seconds):
                self._choice = packet
            if len(self._backlog) > _MAX_BACKLOG:
                if self._backlog[0] is self._choice is not None:
                    yield from self._decode_choice()
                else:
                    yield from self._decode(self._backlog.popleft())
        yield from self._decode_choice()
        if self._wanted and self._backlog and not self._keys_stand_alone:
            # A camcorder stores an interlaced frame as two packets, and one alone gives nothing.
            yield from self._decode(self._backlog.popleft())
        yield from self._decode(None)

    def _is_better(self, seconds: float) -> bool:
        """A frame shown later than all before it in the file is one that others refer to."""
        if self._choice is None:
            return True
        return self._clip.seconds(self._choice) < min(seconds, self._slot * self._step)

    def _decode_key(self, packet: Packet) -> Iterator[av.VideoFrame]:
        yield from self._decode(None)
        frame = next(iter(self._clip.decode(packet) + self._clip.decode(None)), None)
        if frame is None:  # Some streams refresh the picture gradually instead.
            self._keys_stand_alone = False
        else:
            self._slot += 1
            yield frame

    def _decode_choice(self) -> Iterator[av.VideoFrame]:
        choice, self._choice = self._choice, None
        if choice is None:
            return
        self._slot += 1
        while self._backlog:
            packet = self._backlog.popleft()
            if packet is choice:
                self._wanted.append(self._clip.seconds(choice))
            yield from self._decode(packet)
            if packet is choice:
                return

    def _decode(self, packet: Packet | None) -> Iterator[av.VideoFrame]:
        for frame in self._clip.decode(packet):
            self._spare = frame
            while self._wanted and self._wanted[0] <= self._clip.seconds(frame):
                self._wanted.popleft()
                self._spare = None
            if self._spare is None:
                yield frame
        if packet is None:
            if self._wanted and self._spare is not None:  # The chosen packet held no picture.
                yield self._spare
            self._wanted.clear()
            self._spare = None
