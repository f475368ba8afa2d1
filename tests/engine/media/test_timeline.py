"""Sampling, duration and `frame_at` agree on one timeline, whatever the file's stamps say."""

import itertools
import os

import av
import numpy as np
import pytest

from support.clips import clock, number_on, restamped, write_clip
from whyalike.engine.media import track
from whyalike.engine.media.clip import Clip
from whyalike.engine.media.video import frame_at, probe_video, sample_frames

RATE = 25
FRAMES = list(clock(20 * RATE))
KEY_A_SECOND = {"g": str(RATE), "sc_threshold": "0"}


def assert_runs_on(path, seconds=20, tolerance=0.05):
    assert probe_video(path).duration == pytest.approx(seconds, abs=0.15)
    frames = list(sample_frames(path))
    times = [frame.seconds for frame in frames]
    assert len(times) in (seconds, seconds + 1)
    assert [number_on(f.pixels) / RATE for f in frames] == pytest.approx(times, abs=tolerance)
    for frame in frames:
        assert number_on(frame_at(path, frame.seconds).pixels) == number_on(frame.pixels)


@pytest.fixture(params=["surveyed", "spot-checked"])
def any_size(request, monkeypatch):
    """Lets a small stream take the way of a large one too."""
    if request.param == "spot-checked":
        monkeypatch.setattr(track, "_SMALL_STREAM_BYTES", 0)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("name", ["a.mts", "a.mpg"])
@pytest.mark.parametrize("cuts", [[250], [250, 262], [25], [475], [100, 175]], ids=str)
def test_joined_recordings_play_one_after_the_other(name, cuts, tmp_path):
    options = {"g": str(RATE), "bf": "2"}
    # A real recording fills many packs a second, and these tiny frames would not.
    settings = {"options": options, "muxer": {"packetsize": "128"} if name == "a.mpg" else {}}
    parts = [
        write_clip(tmp_path / name, FRAMES[start:end], RATE, **settings).read_bytes()
        for start, end in zip([0, *cuts], [*cuts, None], strict=True)
    ]
    (tmp_path / name).write_bytes(b"".join(parts))
    assert_runs_on(tmp_path / name)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4"])
def test_a_leap_of_hours_is_closed(name, tmp_path):
    source = write_clip(tmp_path / "source.mp4", FRAMES, RATE, options=KEY_A_SECOND)

    def leap(number, pts, dts):
        return (pts + 7200, dts + 7200) if number >= RATE else (pts, dts)

    assert_runs_on(restamped(source, tmp_path / name, leap))


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
@pytest.mark.parametrize("packet", [25, 33, 480])
@pytest.mark.parametrize("error", [5, 9000])
def test_one_wild_stamp_in_an_indexed_file_costs_nothing(name, packet, error, tmp_path):
    source = write_clip(tmp_path / "source.mp4", FRAMES, RATE, options=KEY_A_SECOND)

    def stray(number, pts, dts):
        return pts + error * (number == packet), dts

    assert_runs_on(restamped(source, tmp_path / name, stray))


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(
    ("packet", "seconds"), [(0, 9000), *itertools.product([25, 33, 499], [0.1, 9000])]
)
def test_one_wild_stamp_in_a_stream_costs_nothing(packet, seconds, tmp_path):
    path = write_clip(
        tmp_path / "a.ts", FRAMES, RATE, options=KEY_A_SECOND, muxer={"max_delay": "2000000"}
    )
    with av.open(path) as container:
        position = [p.pos for p in container.demux()][packet]
    data = bytearray(path.read_bytes())
    at = data.index(b"\0\0\1\xe0", position) + 9
    stamp = round(seconds * 90_000)  # Stored in three parts, each followed by a set bit.
    data[at + 1 : at + 5] = ((stamp >> 15) << 17 | 1 << 16 | (stamp & 0x7FFF) << 1 | 1).to_bytes(4)
    path.write_bytes(data)
    assert_runs_on(path, tolerance=0.15 if packet in (0, 499) else 0.05)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_a_real_pause_is_kept(name, tmp_path):
    source = write_clip(tmp_path / "source.mp4", FRAMES, RATE, options=KEY_A_SECOND)

    def pause(number, pts, dts):
        return tuple(seconds + 300 * (seconds > 9.3) for seconds in (pts, dts))

    path = restamped(source, tmp_path / name, pause)
    assert probe_video(path).duration == pytest.approx(320, abs=0.15)
    assert number_on(frame_at(path, 315).pixels) == 15 * RATE
    assert len(list(sample_frames(path))) >= 20


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.mts"])
def test_a_sound_video_is_not_read_through_to_learn_its_length(name, tmp_path, monkeypatch):
    path = write_clip(tmp_path / name, FRAMES, RATE, options={"g": str(RATE)})
    monkeypatch.setattr(track, "_SMALL_STREAM_BYTES", 0)
    monkeypatch.setattr(track.Track, "_read_through", None)
    assert_runs_on(path)


def test_a_video_cut_off_lasts_as_long_as_its_frames(tmp_path):
    path = write_clip(tmp_path / "a.mkv", FRAMES, RATE, options=KEY_A_SECOND)
    os.truncate(path, path.stat().st_size // 2)
    last = number_on(frame_at(path, 99).pixels)
    assert probe_video(path).duration == pytest.approx(last / RATE, abs=0.1)


@pytest.mark.parametrize("name", ["a.mts", "a.m2v"])
def test_half_a_second_with_one_key_frame_is_sampled(name, tmp_path):
    codec = "mpeg2video" if name == "a.m2v" else "libx264"
    path = write_clip(tmp_path / name, FRAMES[:12], RATE, codec=codec, options={"bf": "2"})
    path = path.rename(tmp_path / "clip.mpg")
    assert probe_video(path).duration == pytest.approx(0.48, abs=0.05)
    assert number_on(next(sample_frames(path)).pixels) == 0
    assert np.array_equal(frame_at(path, 0).pixels, next(sample_frames(path)).pixels)


def test_a_short_clip_whose_frames_each_take_two_packets_is_sampled(tmp_path, monkeypatch):
    """No encoder here writes a camcorder's separate fields, so the decoder is made to wait."""
    path = write_clip(tmp_path / "a.mts", FRAMES[:12], RATE)
    decode, packets, fed = Clip.decode, Clip.packets, []

    def decode_pairs(clip, packet):
        frames = decode(clip, packet)
        if packet is not None:
            fed.append(packet)
        elif len(fed) < 2:
            frames = []
        if packet is None:
            fed.clear()
        return frames

    monkeypatch.setattr(Clip, "decode", decode_pairs)
    monkeypatch.setattr(Clip, "packets", lambda clip: fed.clear() or packets(clip))
    assert [number_on(frame.pixels) for frame in sample_frames(path)] == [0]
