import os
import shutil

import numpy as np
import pytest
from PIL import ImageDraw

from support.clips import repacked, write_clip
from support.copies import halved, outline, photo
from whyalike.engine.analysis.copies.videos import compare_videos
from whyalike.engine.media.fingerprint import fingerprint


def pan(seed=0, count=12, shrink=lambda image: image):
    wide = photo(seed, (320 + 4 * count, 240))
    return (np.asarray(shrink(wide.crop((4 * n, 0, 4 * n + 320, 240)))) for n in range(count))


def test_repacked_and_smaller_videos_are_found(find, photos):
    original = write_clip(photos / "original.mp4", pan(), metadata={"creation_time": "2019-07-14"})
    repacked(original, photos / "remuxed.mov", metadata={"creation_time": "2021-01-01"})
    write_clip(photos / "smaller.mp4", pan(shrink=halved))
    write_clip(photos / "other.mp4", pan(seed=1))
    write_clip(photos / "other end.mp4", [*pan()][:9] + [*pan(seed=2)][:3])
    assert outline(find()) == [["original.mp4", "-smaller.mp4", "remuxed.mov"]]


def test_a_faint_mark_keeps_a_smaller_video(tmp_path):
    def marked(image):
        image = halved(image)
        ImageDraw.Draw(image, "RGBA").text((20, 20), "(c) me", (255, 255, 255, 90), font_size=10)
        return image

    original = write_clip(tmp_path / "original.mp4", pan())
    copy = write_clip(tmp_path / "marked.mp4", pan(shrink=marked))
    assert not compare_videos(str(original), str(copy)).adds_nothing


def test_sound_and_subtitles_keep_a_smaller_video(find, photos, tmp_path):
    large = write_clip(tmp_path / "large.mp4", pan())
    small = write_clip(tmp_path / "small.mp4", pan(shrink=halved))
    repacked(large, photos / "original.mkv", pitch=440)
    repacked(small, photos / "same sound.mkv", pitch=440)
    repacked(small, photos / "dubbed.mkv", pitch=2200)
    repacked(small, photos / "subtitled.mkv", subtitle="Hello")
    write_clip(photos / "silent.mp4", pan(seed=1))
    small = write_clip(tmp_path / "small.mp4", pan(seed=1, shrink=halved))
    repacked(small, photos / "with sound.mp4", pitch=440)
    assert outline(find()) == [
        ["original.mkv", "-same sound.mkv", "dubbed.mkv", "subtitled.mkv"],
        ["silent.mp4", "with sound.mp4"],
    ]


@pytest.mark.parametrize("damage", [bytes(4000), b"\x55" * 200], ids=["zeroed", "scratched"])
def test_a_damaged_video_does_not_pass_for_the_whole_one(find, photos, damage):
    whole = write_clip(photos / "whole.mp4", pan(count=40), options={"crf": "4", "g": "1"})
    damaged = shutil.copy(whole, photos / "damaged.mp4")
    with open(damaged, "r+b") as file:
        file.seek((whole.stat().st_size - 65536) * 7 // 15 + 65536 + 100)  # Between two samples.
        file.write(damage)
    os.utime(damaged, (1e9, 1e9))
    sampled = slice(16)
    assert fingerprint(os.fsencode(damaged))[sampled] == fingerprint(os.fsencode(whole))[sampled]
    assert outline(find()) == [["whole.mp4", "damaged.mp4"]]
