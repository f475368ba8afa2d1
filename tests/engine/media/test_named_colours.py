"""Colour spaces that a file names by code points, or leaves to be assumed."""

import av
import numpy as np
import pytest
import pyvips
from PIL import Image, ImageCms

from support.pictures import difference, encoded, png_chunk, png_with, scene
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.media.video import sample_frames

SCENE = scene()
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])


def nits():
    return 203 * ((np.asarray(SCENE) / 255 + 0.055) / 1.055) ** 2.4 @ TO_BT2020.T


def as_pq():
    power = (nits() / 10_000) ** 0.1593017578125
    return 255 * ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def as_hlg():
    light = (nits() / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return 255 * np.where(light <= 1 / 12, np.sqrt(3 * light), bright)


def as_p3():
    source = pyvips.Image.new_from_array(np.asarray(SCENE), interpretation="srgb")
    return source.icc_transform("p3", input_profile="srgb").numpy()


@pytest.mark.parametrize("format", ["PNG", "AVIF"])
@pytest.mark.parametrize(
    ("primaries", "transfer", "levels"), [(9, 16, as_pq), (9, 18, as_hlg), (12, 13, as_p3)]
)
def test_hdr_and_p3_stills_look_like_their_srgb_twin(format, primaries, transfer, levels):
    stored = Image.fromarray(np.rint(levels()).astype(np.uint8))
    if format == "PNG":
        data = png_with(stored, png_chunk(b"cICP", bytes([primaries, transfer, 0, 1])))
    else:
        data = encoded(stored, "AVIF", quality=100, speed=10, subsampling="4:4:4")
        data = data.replace(b"nclx\0\1\0\x0d", b"nclx" + bytes([0, primaries, 0, transfer]))
    assert difference(decode_picture(data).pixels, SCENE) < min(4, difference(stored, SCENE) / 2)


def test_a_pngs_code_points_overrule_its_profile():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = encoded(Image.fromarray(as_p3()), "PNG", icc_profile=srgb)
    data = data[:33] + png_chunk(b"cICP", bytes([12, 13, 0, 1])) + data[33:]
    assert difference(decode_picture(data).pixels, SCENE) < 1


@pytest.mark.parametrize(
    ("size", "matrix", "tag"),
    [
        ((1280, 720), "ITU709", 2),
        ((720, 1280), "ITU709", 2),
        ((1280, 536), "ITU709", 2),
        ((720, 576), "ITU601", 2),
        ((480, 854), "ITU601", 2),
        ((1280, 720), "ITU601", 6),
        ((320, 240), "ITU709", 1),
    ],
)
def test_a_video_has_the_matrix_it_names_or_else_the_usual_one(size, matrix, tag, tmp_path):
    patch = Image.new("RGB", size, (200, 40, 60))
    frame = av.VideoFrame.from_image(patch).reformat(format="yuv420p", dst_colorspace=matrix)
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, options={"preset": "ultrafast"})
        stream.cctx.width, stream.cctx.height = size
        stream.cctx.colorspace = tag
        container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(), "yuv420p")))
        container.mux(stream.encode())
    assert difference(next(sample_frames(tmp_path / "a.mp4")).pixels[9, 9], (200, 40, 60)) < 2
