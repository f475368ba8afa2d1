"""Damaged, false and enormous pictures."""

import os
import random
import struct
import subprocess
import sys
import zlib

import pillow_jxl  # noqa: F401  Lets Pillow write JPEG XL.
import pytest
import pyvips
from PIL import Image

from support.pictures import difference, encoded, psd, scene, write_dng
from whyalike.engine.media.decoders.jxl import jxl_size
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.runtime.errors import UnreadableFile

SCENE = scene()
FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "JPEG2000", "AVIF", "JXL", "ICO"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads the kernel's accounts")


def test_a_jpeg_cut_short_is_what_is_there():
    whole = encoded(photo := scene((1200, 800)), "JPEG", quality=95)
    picture = decode_picture(whole[: len(whole) // 2])
    assert picture.facts.width == 1200
    assert 350 < picture.facts.height < 450
    there = photo.crop((0, 0, 1200, picture.facts.height))
    assert difference(picture.pixels, there.resize(picture.pixels.shape[1::-1])) < 3


def test_a_progressive_jpeg_cut_short_is_whole_but_soft():
    whole = encoded(SCENE, "JPEG", quality=95, progressive=True)
    assert difference(decode_picture(whole[: len(whole) // 2]).pixels, SCENE) < 4


def test_a_jpeg_that_turns_to_rubbish_is_read_up_to_there():
    whole = encoded(SCENE, "JPEG", quality=95)
    picture = decode_picture(whole[: len(whole) // 2] + random.Random(0).randbytes(5000))
    assert difference(picture.pixels[:48], SCENE.crop((0, 0, 240, 48))) < 2


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (bytes(4000), "nothing but zeros"),
        (b"<!DOCTYPE html>\n<title>Not found</title>", "text, not a picture"),
        (b"\0\0\0\x18ftypmp42" + bytes(40), "a video"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\nshowpage\n", "PostScript"),
        (random.Random(0).randbytes(999), "not a picture"),
        (encoded(SCENE, "JPEG")[:100], "JPEG file is damaged, cut off"),
        (b"".join(encoded(SCENE, "JPEG").partition(b"\0\x3f\0")[:2]), "before its first row"),
        (encoded(SCENE, "PNG")[:5000], "PNG file is damaged, cut off"),
    ],
    ids=range(9),
)
def test_the_reason_is_true(content, reason, tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(content)
    with pytest.raises(UnreadableFile, match=reason):
        decode_picture(path)


def test_an_unknown_raw_file_is_not_taken_for_its_thumbnail(tmp_path):
    SCENE.save(path := tmp_path / "photo.nef", "TIFF")
    with pytest.raises(UnreadableFile, match="LibRaw"):
        decode_picture(path)


def test_trouble_with_the_file_itself_is_no_verdict_on_its_content(tmp_path):
    with pytest.raises(FileNotFoundError):
        decode_picture(tmp_path / "gone.jpg")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_pipe_or_a_folder_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "x.jpg")
    with pytest.raises(UnreadableFile, match="pipe"):
        decode_picture(tmp_path / "x.jpg")
    with pytest.raises(UnreadableFile, match="folder"):
        decode_picture(tmp_path)


@pytest.mark.filterwarnings("ignore::UserWarning")  # pytest undoes the filter that decoding sets.
@pytest.mark.parametrize("format", [*FORMATS, "PSD", "DNG"])
def test_random_damage_gives_a_picture_or_one_line_and_prints_nothing(format, tmp_path, capfd):
    small, chance = scene((64, 48)), random.Random(format)
    if format == "DNG":
        whole = write_dng(tmp_path / "a.dng", small).read_bytes()
    else:
        options = {"compression": "tiff_lzw", "speed": 10}
        whole = psd(small) if format == "PSD" else encoded(small, format, **options)
    for _ in range(25):
        data = bytearray(whole[: chance.choice([None, chance.randrange(1, len(whole))])])
        for _ in range(chance.randrange(4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            assert decode_picture(bytes(data)).pixels.shape[2] == 3
        except UnreadableFile as error:
            assert len(str(error).splitlines()) == 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("size", [(8, 8), (256, 192), (300, 7), (33, 9000), (640, 360)])
@pytest.mark.parametrize("boxed", [False, True])
def test_a_jpeg_xl_header_tells_its_size(size, boxed, tmp_path):
    Image.new("RGB", size).save(tmp_path / "a.jxl", use_container=boxed, effort=1)
    with open(tmp_path / "a.jxl", "rb") as file:
        assert jxl_size(file) == size


def bombs():
    """Small files that claim 60,000 x 60,000 pixels."""
    tiny, side = Image.new("RGB", (77, 77)), 60_000

    def claiming(format, code, **options):
        return encoded(tiny, format, **options).replace(
            struct.pack(code, 77), struct.pack(code, side)
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    png = encoded(tiny, "PNG")
    return {
        "png": png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:],
        "jpg": claiming("JPEG", ">H"),
        "gif": claiming("GIF", "<H"),
        "bmp": claiming("BMP", "<I"),
        "tif": claiming("TIFF", "<I"),
        "jp2": claiming("JPEG2000", ">I"),
        "psd": psd(tiny).replace(struct.pack(">I", 77), struct.pack(">I", side)),
        "ppm": b"P6 60000 60000 255 " + bytes(99),
        "jxl": b"\xff\x0a" + (2 << 1 | (side - 1) << 3 | 1 << 21).to_bytes(30, "little"),
    }


def decode_apart(*paths):
    """A line for each file from a fresh process, and that process's peak memory in MB."""
    program = """
import re, sys
from whyalike.engine.runtime.errors import UnreadableFile
from whyalike.engine.media.picture import decode_picture
for path in sys.argv[1:]:
    try:
        whole, part = decode_picture(path), decode_picture(path, region=(9000, 5000, 300, 300))
        print(whole.facts.width, whole.facts.height, whole.pixels.mean().round(), part.pixels.shape)
    except UnreadableFile as error:
        print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    output = subprocess.check_output([sys.executable, "-c", program, *paths], text=True)
    *lines, kilobytes = output.splitlines()
    return lines, int(kilobytes) / 1000


@linux_only
def test_a_claim_of_billions_of_pixels_is_refused_before_memory_is_spent(tmp_path):
    for ending, data in bombs().items():
        (tmp_path / f"bomb.{ending}").write_bytes(data)
    lines, megabytes = decode_apart(*sorted(tmp_path.iterdir()))
    assert [line[:9] for line in lines] == ["too large"] * len(bombs())
    assert megabytes < 200


@linux_only
def test_a_200_megapixel_photo_and_a_long_panorama_need_little_memory(tmp_path):
    def grey(width, height, bands):
        return pyvips.Image.black(width, height).new_from_image([90] * bands)

    paths = [str(tmp_path / name) for name in ("photo.jpg", "panorama.png", "panorama.tif")]
    grey(16_320, 12_240, 3).jpegsave(paths[0])
    grey(30_000, 7000, 1).pngsave(paths[1], compression=1)
    grey(30_000, 7000, 1).tiffsave(paths[2], compression="packbits")
    lines, megabytes = decode_apart(*paths)
    assert lines == ["16320 12240 90.0 (256, 256, 3)", *["30000 7000 90.0 (256, 256, 3)"] * 2]
    assert megabytes < 250
