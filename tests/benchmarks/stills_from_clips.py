"""Does a still find its clip and its moment?

A still is a frame from a random moment, at three quarters of its size and JPEG quality 50. The
long video is all the clips, shuffled and joined.
"""

import io
import random
import tempfile
from pathlib import Path

import av
import numpy as np
import report
from PIL import Image

from support.clips import write_clip
from whyalike.engine import Library
from whyalike.engine.evaluation.labels import list_folder, shuffled
from whyalike.engine.media.video import frame_at, probe_video

STILLS_A_CLIP = 4
RATE = 25
SIZE = {"width": 320, "height": 240}


def still(video, seconds):
    frame = Image.fromarray(frame_at(video, seconds).pixels)
    jpeg = io.BytesIO()
    frame.resize((frame.width * 3 // 4, frame.height * 3 // 4)).save(jpeg, "JPEG", quality=50)
    return jpeg.getvalue()


def best_hits(library, video, count, chance):
    """For `count` stills of the video: its moment, and the first hit of the fused lane."""
    duration = probe_video(video).duration
    for seconds in (chance.uniform(0, duration) for _ in range(count)):
        yield seconds, library.search(still(video, seconds)).fused(top=1)[0]


def frames_of(clips):
    for clip in clips:
        with av.open(clip) as container:
            for frame in container.decode(video=0):
                yield frame.to_ndarray(format="rgb24", **SIZE)


def run(data):
    folder, clips = list_folder(data / "ucf")
    clips, chance = shuffled(clips), random.Random(0)
    with tempfile.TemporaryDirectory() as work:
        with Library.open(Path(work, "clips.whyalike")) as library:
            library.index(folder)
            found = [
                hit.path == clip
                for clip in clips
                for _, hit in best_hits(library, clip, STILLS_A_CLIP, chance)
            ]
        report.at_least(f"{len(found)} stills: own clip first", 100 * np.mean(found), 95, "%")

        Path(work, "long").mkdir()
        video = write_clip(Path(work, "long", "long.mp4"), frames_of(clips), RATE)
        with Library.open(Path(work, "long.whyalike")) as library:
            library.index(video.parent)
            hits = list(best_hits(library, video, len(found), chance))
        errors = np.array([abs(hit.seconds - seconds) for seconds, hit in hits])
        what = (
            f"{len(hits)} stills of a {hits[0][1].duration:.0f} s video: moment within 2 s "
            f"(median error {np.median(errors):.2f} s, worst {errors.max():.1f} s)"
        )
        report.at_least(what, 100 * np.mean(errors <= 2), 95, "%")
