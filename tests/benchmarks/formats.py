"""Indexing HEIC, RAW, PNG and video, against each decoder's quickest way plus the networks."""

import io
import itertools
import shutil
import time

import av
import cv2
import numpy as np
import pillow_heif
import pyvips
import rawpy
import report
from indexing import distinct_copies
from PIL import Image
from processes import weigh_whyalike

from support.clips import write_clip
from support.pictures import write_dng
from whyalike.engine import Library
from whyalike.engine.media.file_types import SIDE
from whyalike.engine.media.picture import decode_picture

WORK = report.WORK / "formats"
COPIES = 30
RATE, SCENE_S = 30, 30


def fresh_library():
    shutil.rmtree(WORK / "library", ignore_errors=True)
    return WORK / "library"


def networks_seconds(photo):
    pixels = decode_picture(photo).pixels
    with Library.open(fresh_library()) as library:
        encodings = [lane.current for lane in library.views.values()]
        return report.seconds(lambda: [e.encode(e.prepare(pixels)[None]) for e in encodings], 21)


def drafted(file):
    image = Image.open(file)
    image.draft(None, (SIDE, SIDE * 3 // 4))
    image.load()


def raw_preview(path):
    with rawpy.imread(str(path)) as raw:
        drafted(io.BytesIO(raw.extract_thumb().data))


def pictures(photo):
    """Each file, and the ways to decode it."""
    pillow_heif.register_heif_opener()
    image = Image.open(photo).convert("RGB")
    heic, png, dng = WORK / "photo.heic", WORK / "photo.png", WORK / "photo.dng"
    if not dng.exists():
        image.save(heic, thumbnails=[320], enc_params={"preset": "ultrafast"})
        image.save(png, compress_level=3)
        write_dng(dng, image, preview=image)
    png_ways = [lambda: cv2.imread(png), lambda: pyvips.Image.thumbnail(png, SIDE).numpy()]
    return {
        "HEIC with a thumbnail": (heic, [lambda: drafted(heic)]),
        "RAW with a full-size preview": (dng, [lambda: raw_preview(dng)]),
        "PNG": (png, png_ways),
    }


def seconds_a_file(folder):
    """On one worker, from the first file's end to the last one's."""
    ends = {}

    def note(progress):
        if progress.task.startswith("Indexing"):
            ends.setdefault(progress.done, time.perf_counter())

    with Library.open(fresh_library()) as library:
        assert library.index(folder, device="cpu", workers=1, progress=note).added == COPIES
    return (ends[COPIES] - ends[1]) / (COPIES - 1)


def run(photo):
    WORK.mkdir(parents=True, exist_ok=True)
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    networks = networks_seconds(photo)
    for name, (path, ways) in pictures(photo).items():
        floor = min(map(report.seconds, ways)) + networks
        ours = seconds_a_file(distinct_copies(path.suffix[1:], [path], COPIES))
        report.within(f"Index a 12 MP {name}, one core", ours, "decoder and networks", floor, 1.3)


def film(photo, minutes, key_interval):
    """1080p H.264: half a minute of panning over the photo, repeated without encoding it again."""
    scene, path = WORK / f"{key_interval}.mp4", WORK / f"{key_interval}-{minutes}" / "film.mp4"
    if not scene.exists():
        wide = np.asarray(Image.open(photo).convert("RGB").resize((1920 + RATE * SCENE_S, 1080)))
        frames = (wide[:, left : left + 1920] for left in range(RATE * SCENE_S))
        write_clip(scene, frames, RATE, options={"g": str(key_interval), "preset": "superfast"})
    path.parent.mkdir(exist_ok=True)
    with av.open(path, "w") as out, av.open(scene) as source:
        stream = out.add_stream_from_template(source.streams.video[0])
        for turn in range(minutes * 60 // SCENE_S):
            source.seek(0)
            for packet in itertools.takewhile(lambda packet: packet.size, source.demux()):
                shift = round(turn * SCENE_S / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                packet.stream = stream
                out.mux(packet)
    return path


def decode_frames(path, skipped):
    with av.open(path) as container:
        container.streams.video[0].cctx.skip_frame = skipped
        container.streams.video[0].cctx.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def run_video(photo):
    WORK.mkdir(parents=True, exist_ok=True)
    networks = networks_seconds(photo)
    for name, interval, skipped in (("every second", 30, "NONKEY"), ("every 8 s", 250, "NONREF")):
        path = film(photo, 10, interval)
        ours, megabytes = weigh_whyalike("index", path.parent, "--library", fresh_library())
        work = f"Index ten minutes of 1080p H.264, a key frame {name}"
        report.faster_than(work, ours, "real time", 600, 10)
        floor = report.seconds(lambda p=path, s=skipped: decode_frames(p, s), 1) + 600 * networks
        report.within("… against its parts in turn", ours, "decoder, then networks", floor, 1.3)
    _, short = weigh_whyalike("index", film(photo, 1, 250).parent, "--library", fresh_library())
    report.at_most("… memory, beyond that for one minute", megabytes - short, 50, "MB")
