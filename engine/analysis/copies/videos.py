"""How two video files are related, judged from every frame and from their sound."""

import hashlib
import os
from collections import deque
from collections.abc import Iterator

import av
import cv2
import numpy as np

from ...media.clip import Clip, open_clip
from ...media.containers import open_container
from ...media.files import open_regular
from ...media.framing import Request
from ...media.pages import FULL_SIZE
from ...media.thumbnail import thumbnail_pixels
from ...media.video import frame_at
from ...runtime.arrays import Floats, Pixels
from ...runtime.workers import send
from .changes import describe_edit
from .fidelity import frames_agree, have_same_shape
from .layout import is_print
from .overlay import match_thumbnails
from .relation import PACKED_AGAIN, RESIZED, Relation

_SAMPLES = 5
_RUN_FRAMES = 10
_TIME_SLACK_S = 0.11  # A change of frame rate shows each picture a little early or late.

_SOUND_RATE, _SOUND_STEP, _SOUND_BANDS = 8000, 800, 8


def compare_videos(first: str, second: str) -> Relation | None:
    """None for different videos."""
    with open_clip(first) as one, open_clip(second) as other:
        sizes = [(facts.width, facts.height) for facts in (one.facts(), other.facts())]
        if sizes[0] == sizes[1] and _stream_digest(one) == _stream_digest(other):
            return PACKED_AGAIN
        ranks = [
            (size, os.path.getsize(path)) for size, path in zip(sizes, (first, second), strict=True)
        ]
        first_is_larger = ranks[0] >= ranks[1]
        source, copy = (one, other) if first_is_larger else (other, one)
        duration = min(one.duration(), other.duration())
        unlike_at = _first_disagreement(source, copy) if have_same_shape(*sizes) else 0
        damage = [_damage(clip, is_exact=ranks[0] == ranks[1]) for clip in (one, other)]
    moments = [duration * (place + 0.5) / _SAMPLES for place in range(_SAMPLES)]
    if damage[0] != damage[1]:
        alike = any(_edit_at(first, second, moment) for moment in [0, *moments])
        return Relation("damaged", damage[0] < damage[1]) if alike else None
    if unlike_at is not None:
        edits = [_edit_at(first, second, moment) for moment in (unlike_at, *moments)]
        return edits[0] if all(edits) else None
    paths = (first, second) if first_is_larger else (second, first)
    if not _is_sharper(*paths, moments, is_resized=sizes[0] != sizes[1]):
        return Relation("saved again" if sizes[0] == sizes[1] else RESIZED)
    if not _adds_no_sound(*paths):
        return Relation("with other sound", first_is_larger)
    change = "more compressed" if sizes[0] == sizes[1] else "smaller"
    return Relation(change, first_is_larger, adds_nothing=True)


def _stream_digest(clip: Clip) -> bytes:
    digest = hashlib.sha256(f"{clip.duration():.1f}".encode())
    for number, packet in enumerate(clip.packets()):
        digest.update(bytes(packet))
        if number % 1000 == 0:
            send()
    return digest.digest()


def _frames(clip: Clip) -> Iterator[av.VideoFrame]:
    for number, frame in enumerate(clip.frames(clip.packets())):
        if number % 25 == 0:
            send()
        yield frame


def _damage(clip: Clip, is_exact: bool) -> int:
    """How many frames are broken or missing. Only files of one length must have equally many."""
    are_broken = [frame.is_corrupt for frame in _frames(clip)]
    expected = clip.duration() * clip.frame_rate
    missing = round(expected) - len(are_broken)
    return sum(are_broken) + (missing if is_exact else max(0, missing - 2 - int(expected / 500)))


def _first_disagreement(source: Clip, copy: Clip) -> float | None:
    """The time of the first frame of `copy` that no frame of `source` accounts for."""
    upcoming = _frames(source)
    nearby: deque[av.VideoFrame] = deque()
    totals, count = np.zeros((), np.float32), 0
    for frame in _frames(copy):
        seconds = copy.seconds(frame)
        while not nearby or source.seconds(nearby[-1]) <= seconds + _TIME_SLACK_S:
            if (following := next(upcoming, None)) is None:
                break
            nearby.append(following)
        while len(nearby) > 1 and source.seconds(nearby[1]) < seconds - _TIME_SLACK_S:
            nearby.popleft()
        pixels = copy.pixels(frame, Request(FULL_SIZE))
        is_screen = is_print(thumbnail_pixels(pixels))
        originals = (
            _at_size(source.pixels(original, Request(min(pixels.shape[:2]))), pixels)
            for original in sorted(nearby, key=lambda f: abs(source.seconds(f) - seconds))
        )
        agreeing = next((one for one in originals if frames_agree(one, pixels, is_screen)), None)
        if agreeing is None:
            return seconds
        # A faint mark hides in one frame's noise. But it stays, while the noise comes and goes.
        totals, count = totals + np.array([agreeing, pixels], np.float32), count + 1
        if count == _RUN_FRAMES:
            means = np.rint(totals / count).astype(np.uint8)
            if not frames_agree(means[0], means[1], is_screen, are_means=True):
                return seconds
            totals, count = np.zeros((), np.float32), 0
    return None


def _at_size(pixels: Pixels, other: Pixels) -> Pixels:
    return np.asarray(cv2.resize(pixels, other.shape[1::-1], interpolation=cv2.INTER_CUBIC))


def _edit_at(first: str, second: str, seconds: float) -> Relation | None:
    one, other = (frame_at(path, seconds, FULL_SIZE).pixels for path in (first, second))
    thumbnails = [thumbnail_pixels(pixels) for pixels in (one, other)]
    match = match_thumbnails(*thumbnails)
    edit = match and describe_edit(one, other, match, all(map(is_print, thumbnails)))
    send()
    return Relation(*edit) if edit else None


def _is_sharper(source: str, copy: str, moments: list[float], is_resized: bool) -> bool:
    """Whether the source has fine detail that the copy lacks. Enlarging adds none."""
    sums = np.zeros(4)
    for seconds in moments:
        whole, lesser = (frame_at(path, seconds, FULL_SIZE).pixels for path in (source, copy))
        fine, coarse = (
            cv2.Laplacian(pixels[..., 1], cv2.CV_64F) for pixels in (whole, _at_size(lesser, whole))
        )
        sums += [each.sum() for each in (np.abs(fine), np.abs(coarse), fine**2, fine * coarse)]
        send()
    in_source, in_copy, energy, shared_energy = sums
    is_leaner = os.path.getsize(copy) < 0.8 * os.path.getsize(source)
    has_more = in_source > (1.45 if is_resized else 1.05) * in_copy
    return bool(is_leaner and has_more and shared_energy < 0.85 * energy)


def _adds_no_sound(source: str, copy: str) -> bool:
    """Whether the copy's tracks are at no moment and pitch much louder than the source's."""
    wholes, lessers = _loudness(source), _loudness(copy)
    for whole, lesser in zip(wholes, lessers, strict=False):
        whole = np.pad(whole, ((0, max(0, len(lesser) - len(whole)) + 1), (0, 0)))
        allowed = cv2.dilate(whole, np.ones((3, 1), np.uint8))[: len(lesser)]
        floor = 0.03 * allowed.max(axis=1, keepdims=True) + 0.002
        if (lesser > 1.7 * allowed + floor).any():
            return False
    return len(lessers) <= len(wholes)


def _loudness(path: str) -> list[Floats]:
    """For each sound track: (tenths of a second, bands of pitch)."""
    with open_regular(path) as file, open_container(file) as container:
        tracks = container.streams.audio
        mixers = {
            track.index: av.AudioResampler("flt", "mono", _SOUND_RATE, _SOUND_STEP)
            for track in tracks
        }
        steps: dict[int, list[Floats]] = {index: [] for index in mixers}
        for number, packet in enumerate(container.demux(*tracks) if tracks else ()):
            assert packet.stream
            for frame in packet.decode():
                assert isinstance(frame, av.AudioFrame)
                for step in mixers[packet.stream.index].resample(frame):
                    spectrum = np.fft.rfft(step.to_ndarray()[0] * np.hanning(_SOUND_STEP))
                    bands = np.abs(spectrum[1:]).reshape(_SOUND_BANDS, -1)
                    steps[packet.stream.index].append(np.linalg.norm(bands, axis=1) / _SOUND_STEP)
            if number % 1000 == 0:
                send()
    return [np.array(each, np.float32).reshape(-1, _SOUND_BANDS) for each in steps.values()]
