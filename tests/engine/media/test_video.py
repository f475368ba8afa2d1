import calendar
import os
import random
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from support.clips import clock, number_on, write_clip, write_sound
from support.pictures import difference, scene
from whyalike.engine.media.clip import Clip
from whyalike.engine.media.colour import from_code_points
from whyalike.engine.media.video import frame_at, probe_video, sample_frames
from whyalike.engine.runtime.errors import UnreadableFile, WhyalikeError

SCENE = scene((160, 96))
RATE = 25


def keys_every(frames, **options):
    return {"options": {"g": str(frames), "sc_threshold": "0", **options}}


CLIPS = {
    "phone.mp4": keys_every(RATE),
    "one-key.mov": keys_every(999),
    "open-groups.mp4": keys_every(40, **{"x264-params": "open-gop=1:b-adapt=0"}),
    "gradual.mp4": keys_every(40, **{"intra-refresh": "1"}),
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc.mov": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=60"}},
    "a.mkv": {},
    "a.webm": {},
    "no-duration.webm": {"muxer": {"live": "1"}},
    "b-frames.avi": {"options": {"bf": "2", "g": "100", "sc_threshold": "1000000000"}},
    "every-frame-a-key.avi": {"options": {"g": "1"}},
    "a.3gp": {},
    "a.mts": keys_every(60),
    "a.mpg": {"options": {"bf": "2"}},
    "a.vob": {"codec": "mpeg2video"},
    "a.m2v": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "a.flv": {"codec": "flv"},
    "a.wmv": {},
    "a.mxf": {"codec": "mpeg2video"},
    "a.ogv": {"codec": "libvpx"},
    "a.nut": {},
    "a.h264": keys_every(40, bf="0"),
}


@pytest.mark.parametrize("name", CLIPS)
def test_about_a_frame_a_second_each_with_its_true_time(name, tmp_path):
    path = write_clip(tmp_path / name, clock(8 * RATE), RATE, **CLIPS[name])
    assert probe_video(path).duration == pytest.approx(8, abs=0.1)
    frames = list(sample_frames(path))
    times = [frame.seconds for frame in frames]
    assert len(times) in (8, 9)
    assert 0 < np.diff(times).min() <= np.diff(times).max() < 2
    assert [number_on(f.pixels) / RATE for f in frames] == pytest.approx(times, abs=0.05)
    for frame in frames:
        assert number_on(frame_at(path, frame.seconds).pixels) == number_on(frame.pixels)


def test_with_a_key_frame_a_second_little_else_is_decoded(tmp_path, monkeypatch):
    path = write_clip(tmp_path / "a.mp4", clock(20 * RATE + 5), RATE, **keys_every(RATE))
    packets, decode = [], Clip.decode
    monkeypatch.setattr(Clip, "decode", lambda clip, p: packets.append(p) or decode(clip, p))
    assert [frame.seconds for frame in sample_frames(path)] == list(range(21))
    assert sum(packet is not None for packet in packets) < 30


@pytest.mark.parametrize("limit", [1, 7, 20, 300])
@pytest.mark.parametrize("gap", [5, 999])
def test_a_long_video_is_thinned_over_its_whole_length(limit, gap, tmp_path):
    path = write_clip(tmp_path / "a.mp4", clock(600), 1, **keys_every(gap))
    times = [frame.seconds for frame in sample_frames(path, limit)]
    assert 0.9 * limit <= len(times) <= limit
    assert np.diff([0, *times, 600]).max() <= 2 * 600 / limit


def test_every_slide_of_a_slide_show_is_taken(tmp_path):
    path = write_clip(tmp_path / "a.mp4", clock(30), Fraction(1, 2), **keys_every(999))
    slides = [(frame.seconds, number_on(frame.pixels)) for frame in sample_frames(path)]
    assert slides == [(2 * number, number) for number in range(30)]


def test_repeats_are_dropped_but_a_small_movement_counts(tmp_path):
    noise = np.random.default_rng(0)

    def frames():
        for number in range(80):
            pixels = np.array(SCENE) + noise.integers(3, size=(96, 160, 1), dtype=np.uint8)
            left = 20 if number < 45 else 90
            pixels[40:46, left : left + 6] = 255
            yield pixels

    path = write_clip(tmp_path / "a.mp4", frames(), **keys_every(10))
    beats = []
    times = [frame.seconds for frame in sample_frames(path, heartbeat=lambda: beats.append(1))]
    assert times == [0, 5]
    assert len(beats) >= 8  # Also while nothing is kept.


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_the_phones_rotation_is_applied(rotation, mirror, tmp_path):
    path = write_clip(tmp_path / "a.mov", [np.array(SCENE)] * 3, rotation=rotation, mirror=mirror)
    upright = SCENE.rotate(rotation, expand=True)
    upright = upright.transpose(Image.FLIP_LEFT_RIGHT) if mirror else upright
    facts = probe_video(path)
    assert (facts.width, facts.height) == upright.size
    assert difference(next(sample_frames(path)).pixels, upright) < 4
    part = frame_at(path, 0, region=(10, 20, 60, 40)).pixels
    assert difference(part, upright.crop((10, 20, 70, 60))) < 4


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_pixels_that_are_not_square_are_stretched(name, tmp_path):
    squeezed = np.array(SCENE.resize((120, 96)))
    path = write_clip(tmp_path / name, [squeezed] * 3, pixel_aspect=Fraction(4, 3))
    assert difference(next(sample_frames(path)).pixels, SCENE) < 4


@pytest.mark.parametrize(("transfer", "paper_white"), [(16, 0.58), (18, 0.75)])
def test_hdr_paper_white_is_nearly_white_and_highlights_stay_above_it(transfer, paper_white):
    levels = np.array([[0, 0.38, paper_white, 1]]) * 255  # 0.38 is a grey card in both.
    shown = from_code_points(Image.fromarray(levels.astype("u1")).convert("RGB"), 9, transfer)
    black, grey, white, highlight = np.asarray(shown)[0, :, 1]
    assert black == 0
    assert 90 < grey < 125
    assert 235 < white < highlight


def test_capture_time_and_the_ends(tmp_path, time_zone):
    time_zone("UTC0")
    metadata = {"creation_time": "2019-07-14T10:30:00Z"}
    path = write_clip(tmp_path / "a.mp4", clock(30), metadata=metadata)
    path = path.rename(tmp_path / "caf\udce9 %d:.mp4")
    assert probe_video(path).taken == calendar.timegm((2019, 7, 14, 10, 30, 0))
    assert number_on(frame_at(path, 99).pixels) == 29
    with pytest.raises(WhyalikeError, match="no moment"):
        frame_at(path, -1)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.webm"])
def test_a_video_cut_off_counts_as_far_as_it_goes(name, tmp_path):
    frames = (np.roll(SCENE, 3 * number, axis=1) for number in range(200))
    muxer = {"movflags": "faststart"} if name == "a.mp4" else {}
    path = write_clip(tmp_path / name, frames, muxer=muxer, options={"g": "20"})
    os.truncate(path, path.stat().st_size // 2)
    assert 6 < list(sample_frames(path))[-1].seconds < 13


def test_damage_in_the_middle_costs_only_that_part(tmp_path, capfd):
    path = write_clip(tmp_path / "a.mp4", clock(500), RATE, **keys_every(RATE))
    with open(path, "r+b") as file:
        file.seek(path.stat().st_size // 3)
        file.write(random.Random(0).randbytes(1500))
    assert number_on(list(sample_frames(path))[-1].pixels) > 470
    assert capfd.readouterr().err == ""


def test_videos_without_pictures_give_their_reason(tmp_path):
    whole = write_clip(tmp_path / "whole.mp4", clock(30)).read_bytes()
    start, end = whole.index(b"mdat") + 4, whole.index(b"moov") - 4
    cases = {
        "empty": b"",
        "only sound": write_sound(tmp_path / "sound.mp4").read_bytes(),
        "cut off": whole[:end],
        "no frame": whole[:start] + bytes(end - start) + whole[end:],
        "not a video": random.Random(0).randbytes(5000),
    }
    for reason, content in cases.items():
        (tmp_path / "a.mp4").write_bytes(content)
        with pytest.raises(UnreadableFile, match=reason):
            list(sample_frames(tmp_path / "a.mp4"))


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.avi"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.mts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{real}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(name, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    real = write_clip(tmp_path / "real.mts", clock(30))
    (tmp_path / name).write_text(text.format(real=real))
    with pytest.raises(UnreadableFile, match="playlist"):
        probe_video(tmp_path / name)
