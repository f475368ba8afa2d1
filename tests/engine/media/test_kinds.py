"""Which files are pictures and videos, by name and by their first bytes."""

import os
import random
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from support.clips import clock, write_clip, write_sound
from support.pictures import difference, encoded, scene
from whyalike.engine.media.file_types import by_name, holds_media, is_video
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.media.video import sample_frames

SCENE = scene((64, 48))


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("media", "a.JPG a.tga a.pcx a.nef a.mp4 a.FLV a.insv a.m2v a.vob a.dv a.mxf a.ogv"),
        ("other", "a.pdf a.svg a.eps a.jpg.part a.mp4.crdownload A.THM A.LRV LRV_1.insv a.m3u8"),
        ("unknown", "a jpg a. a.jpg_large a.ts a.mts a.mod a.raw a.ogg a.dat"),
    ],
)
def test_what_a_name_says(kind, names):
    assert {name: by_name(name.encode()) for name in names.split()} == dict.fromkeys(
        names.split(), kind
    )


def by_ffmpeg(codec, layout, samples):
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height = SCENE.size
    encoder.pix_fmt, encoder.time_base = layout, Fraction(1)
    frame = av.VideoFrame.from_ndarray(samples, layout)
    return b"".join(map(bytes, encoder.encode(frame) + encoder.encode()))


def linear_light():
    return ((np.asarray(SCENE, np.float32) / 255 + 0.055) / 1.055) ** 2.4


STILLS = {
    **{name: lambda n=name: encoded(SCENE, n) for name in ("TGA", "PCX", "SGI", "DDS", "DIB")},
    "packed TGA": lambda: encoded(SCENE.convert("RGBA"), "TGA", compression="tga_rle"),
    "ICO": lambda: encoded(SCENE, "ICO", sizes=[SCENE.size]),
    **{
        codec: lambda codec=codec: by_ffmpeg(codec, "rgb24", np.asarray(SCENE))
        for codec in ("pam", "dpx", "xwd", "jpegls")
    },
    "sunrast": lambda: by_ffmpeg("sunrast", "bgr24", np.asarray(SCENE)[..., ::-1].copy()),
    **{
        codec: lambda codec=codec: by_ffmpeg(codec, "gbrpf32le", linear_light())
        for codec in ("exr", "hdr", "pfm")
    },
}


@pytest.mark.parametrize("form", STILLS)
def test_a_rarer_picture_is_known_and_read_without_a_name(form, tmp_path):
    (path := tmp_path / "picture").write_bytes(STILLS[form]())
    assert holds_media(path)
    assert not is_video(path)
    assert difference(decode_picture(path).pixels, SCENE) < 1


@pytest.mark.parametrize(
    ("format", "mode"), [("XBM", "1"), ("MSP", "1"), ("BLP", "P"), ("TGA", "P")]
)
def test_a_picture_of_few_colours_is_read(format, mode):
    drawing = SCENE.convert(mode)
    assert difference(decode_picture(encoded(drawing, format)).pixels, drawing.convert("RGB")) == 0


def test_a_targa_with_rubbish_in_its_unused_fields_is_read_by_its_name(tmp_path):
    data = encoded(SCENE, "TGA")
    (tmp_path / "a.tga").write_bytes(data[:3] + b"\1" * 5 + data[8:])
    assert difference(decode_picture(tmp_path / "a.tga").pixels, SCENE) == 0


def test_an_astronomers_counts_are_stretched_from_black_to_white():
    grey = np.array(SCENE.convert("L"), int)
    grey[0, :2] = 0, 255
    cards = {"SIMPLE": "T", "BITPIX": 16, "NAXIS": 2, "NAXIS1": 64, "NAXIS2": 48}
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items()) + "END"
    data = header.ljust(2880).encode() + (grey[::-1] * 9 + 100).astype(">i2").tobytes()
    assert difference(decode_picture(data).pixels[..., 0], grey) < 1


def test_an_icon_set_shows_its_largest_picture():
    picture = decode_picture(encoded(Image.new("RGB", (64, 64), (200, 40, 60)), "ICNS"))
    assert (picture.facts.width, picture.pixels[9, 9].tolist()) == (1024, [200, 40, 60])


VIDEOS = {
    **dict.fromkeys(["mp4", "mov", "mkv", "avi", "wmv", "ts", "m2ts", "nut", "h264", "flv"]),
    **dict.fromkeys(["vob", "m2v", "mxf", "wtv"], "mpeg2video"),
    **dict.fromkeys(["ogv", "ivf"], "libvpx"),
    "hevc": "libx265",
    "rm": "rv20",
    "y4m": "rawvideo",
    "dv": "dvvideo",
}


@pytest.mark.parametrize("ending", VIDEOS)
@pytest.mark.parametrize("name", ["clip", "clip.jpg"])
def test_a_video_is_known_and_read_whatever_its_name(ending, name, tmp_path):
    frames = [np.asarray(scene((720, 576) if ending == "dv" else (160, 96)))] * 10
    options = {"x265-params": "log-level=none"} if ending == "hevc" else {}
    path = write_clip(tmp_path / f"a.{ending}", frames, 25, codec=VIDEOS[ending], options=options)
    path = path.rename(tmp_path / name)
    assert holds_media(path)
    assert is_video(path)
    pixels = next(sample_frames(path)).pixels
    assert difference(pixels, Image.fromarray(frames[0]).resize(pixels.shape[1::-1])) < 5


def test_a_stream_that_starts_inside_a_packet_is_a_video(tmp_path):
    whole = write_clip(tmp_path / "a.ts", clock(30)).read_bytes()
    (path := tmp_path / "recording").write_bytes(whole[100:])
    assert is_video(path)


def test_the_content_decides_where_it_can_and_else_the_suffix(tmp_path):
    (tmp_path / "picture.mp4").write_bytes(encoded(SCENE, "AVIF", speed=10))
    (tmp_path / "empty.mp4").touch()
    assert not is_video(tmp_path / "picture.mp4")
    assert is_video(tmp_path / "empty.mp4")
    assert is_video(tmp_path / "gone.mp4")
    assert not is_video(tmp_path / "gone.jpg")


def test_other_things_hold_no_media(tmp_path):
    contents = [
        b"",
        bytes(2000),
        b"G" * 2000,
        b"export const free: number = 1;\n" * 50,
        b"module example.org/m\n\ngo 1.22\n",
        b"the free lunch",
        b"P1 is the first player",
        b"#define box_width 3\n#define box_height 4\nint main() {}",
        b"%PDF-1.4\n",
        b"%!PS-Adobe-3.0 EPSF-3.0\n",
        b"#EXTM3U\na.ts\n",
        b"\0\0\1\0" + bytes(99),
        write_sound(tmp_path / "a.m4a").read_bytes(),
        *(random.Random(seed).randbytes(2000) for seed in range(200)),
    ]
    for content in contents:
        (path := tmp_path / "a.ts").write_bytes(content)
        assert not holds_media(path), content[:30]


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    assert not holds_media(path)
    assert not is_video(path)
