"""Write small videos for tests."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

CODECS = {".avi": "mpeg4", ".webm": "libvpx", ".3gp": "mpeg4", ".mpg": "mpeg2video", ".wmv": "wmv2"}


def write_clip(
    path, frames, rate=10, *, codec=None, options=None, rotation=0, mirror=False,
    pixel_aspect=None, metadata=None, muxer=None,
):  # fmt: skip
    """Encode RGB arrays of one even size. The suffix chooses the container and a usual codec.

    `rotation` is what a player must turn the frames by, in degrees counter-clockwise.
    """
    with av.open(str(path), "w", options=muxer or {}) as container:
        container.metadata.update(metadata or {})
        codec = codec or CODECS.get(path.suffix.lower(), "libx264")
        defaults = {"preset": "veryfast", "crf": "20"} if codec == "libx264" else {"b": "1M"}
        stream = container.add_stream(codec, rate, options=defaults | (options or {}))
        stream.cctx.thread_count = 1
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        if pixel_aspect:
            stream.cctx.sample_aspect_ratio = Fraction(pixel_aspect)
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.cctx.height, stream.cctx.width = pixels.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def panning(pictures, seconds=2, rate=10, size=(160, 120)):
    """Frames that pan slowly across each picture file in turn, for `seconds` each."""
    width, height = size
    for picture in pictures:
        scene = np.asarray(Image.open(picture).convert("RGB").resize((width * 5 // 4, height)))
        for left in np.linspace(0, width // 4, round(seconds * rate), dtype=int):
            yield scene[:, left : left + width]


def write_sound(path, seconds=1):
    """A file with a video's name and no picture."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), "f4"), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def clock(count):
    """Frames that show their own number, in binary."""
    for number in range(count):
        bits = (number >> np.arange(10) & 1).astype(np.uint8)
        yield np.broadcast_to((255 * bits).repeat(16)[:, None], (64, 160, 3))


def number_on(pixels):
    return int((pixels[32, 8::16, 0] > 128) @ (1 << np.arange(10)))


def restamped(source, path, change):
    """A copy whose packet n has the stamps `change(n, pts, dts)`, all in seconds."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for number, packet in enumerate(p for p in old.demux(video=0) if p.size):
            tick = packet.time_base
            pts, dts = change(number, packet.pts * tick, packet.dts * tick)
            packet.pts, packet.dts, packet.stream = round(pts / tick), round(dts / tick), stream
            new.mux(packet)
    return path


def repacked(source, path, pitch=None, subtitle=None, metadata=None):
    """The same video stream in a new file, with a tone of `pitch` hertz and a subtitle if given."""
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        new.metadata.update(metadata or {})
        video = new.add_stream_from_template(old.streams.video[0])
        sound = pitch and new.add_stream("aac", 8000, layout="mono")
        cue = f"1\n00:00:00,000 --> 00:00:01,000\n{subtitle}\n\n"
        with av.open(io.BytesIO(cue.encode()), format="srt") as cues:
            tracks = [(old.demux(video=0), video)]
            if subtitle:
                tracks.append((cues.demux(), new.add_stream_from_template(cues.streams[0])))
            for packets, stream in tracks:
                for packet in (packet for packet in packets if packet.size):
                    packet.stream = stream
                    new.mux(packet)
        if sound:
            seconds = np.arange(8000 * old.duration // av.time_base) / 8000
            tone = np.float32(0.3 * np.sin(2 * np.pi * pitch * seconds))
            frame = av.AudioFrame.from_ndarray(tone[None], "fltp", "mono")
            frame.sample_rate, frame.pts = 8000, 0
            new.mux(sound.encode(frame) + sound.encode())
    return path
