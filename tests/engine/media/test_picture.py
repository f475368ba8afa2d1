"""A picture comes out as a viewer shows it, whatever form it has."""

import calendar
import io

import cv2
import numpy as np
import pillow_heif
import pillow_jxl
import pytest
import pyvips
import tifffile
from PIL import ExifTags, Image, ImageCms

from support.pictures import difference, encoded, exif, psd, scene, stored_for, write_dng
from whyalike.engine.media.decoders import vips
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.media.thumbnail import decode_thumbnail, encode_thumbnail
from whyalike.engine.runtime.errors import WhyalikeError

SCENE = scene()
LARGE = scene((1203, 805))
JULY = calendar.timegm((2019, 7, 14, 10, 30, 0))


def pixels(source, **options):
    return decode_picture(source, **options).pixels


def heic(image, **options):
    data = io.BytesIO()
    speed = {"preset": "ultrafast"}
    pillow_heif.from_pillow(image).save(data, quality=80, enc_params=speed, **options)
    return data.getvalue()


def tiff(samples, **options):
    data = io.BytesIO()
    tifffile.imwrite(data, samples, **options)
    return data.getvalue()


def swapped_profile():
    """sRGB with its red and blue primaries exchanged."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")


def deep(image):
    return np.asarray(image).astype(np.uint16) * 257


def of_two(format, **options):
    return encoded(scene(), format, save_all=True, append_images=[scene(seed=1)], **options)


FORMS = {
    **{
        name: lambda name=name: encoded(SCENE, name)
        for name in ("PNG", "TIFF", "BMP", "JPEG2000", "QOI", "PPM")
    },
    **{name: lambda n=name: encoded(SCENE, n, quality=95) for name in ("JPEG", "WEBP", "JXL")},
    "AVIF": lambda: encoded(SCENE, "AVIF", quality=90, speed=10),
    "HEIC": lambda: heic(SCENE),
    "PSD": lambda: psd(SCENE),
    "16-bit PSD": lambda: psd(SCENE, 16),
    "progressive JPEG": lambda: encoded(SCENE, "JPEG", quality=95, progressive=True),
    "CMYK JPEG": lambda: encoded(SCENE.convert("CMYK"), "JPEG", quality=95),
    "JPEG without its end": lambda: encoded(SCENE, "JPEG", quality=95)[:-2],
    "JPEG with a video behind": lambda: encoded(SCENE, "JPEG", quality=95) + b"\0\0\0\x18ftypmp42",
    "damaged EXIF": lambda: encoded(SCENE, "JPEG", quality=95, exif=b"Exif\0\0II*\0\xff\xff\xff"),
    "damaged profile": lambda: encoded(SCENE, "PNG", icc_profile=swapped_profile()[:200]),
    "MPO": lambda: of_two("MPO", quality=95),
    "animated PNG": lambda: of_two("PNG"),
    "animated WebP": lambda: of_two("WEBP", lossless=True),
    "TIFF of pages": lambda: of_two("TIFF", compression="tiff_lzw"),
    "Lab TIFF": lambda: encoded(SCENE.convert("LAB"), "TIFF"),
    "16-bit TIFF": lambda: tiff(deep(SCENE), byteorder=">"),
    "float TIFF": lambda: tiff(np.asarray(SCENE, np.float32) / 255, photometric="rgb"),
    "planar TIFF": lambda: tiff(deep(SCENE).transpose(2, 0, 1), photometric="rgb", planarconfig=2),
    "16-bit PNG": lambda: cv2.imencode(".png", deep(SCENE)[..., ::-1])[1].tobytes(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_shows_the_scene_whatever_its_name(form, tmp_path):
    path = tmp_path / "photo.jpg"
    path.write_bytes(FORMS[form]())
    picture = decode_picture(path)
    assert difference(picture.pixels, SCENE) < 2
    assert (picture.facts.width, picture.facts.height) == SCENE.size
    assert np.array_equal(pixels(path.read_bytes()), picture.pixels)


def test_a_gif_shows_its_first_frame():
    first = SCENE.quantize()
    gif = encoded(first, "GIF", save_all=True, append_images=[scene(seed=1).quantize()])
    assert difference(pixels(gif), first.convert("RGB")) == 0


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM", "JPEG2000"])
def test_16_bit_grey_is_not_clipped(format):
    grey = SCENE.convert("L")
    assert difference(pixels(encoded(Image.fromarray(deep(grey)), format)), grey.convert("RGB")) < 1


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_pictures_and_regions_are_upright(format, orientation):
    options = {"quality": 95} if format != "TIFF" else {}
    data = encoded(stored_for(SCENE, orientation), format, exif=exif(orientation), **options)
    picture = decode_picture(data)
    assert (picture.facts.width, picture.facts.height) == SCENE.size
    assert difference(picture.pixels, SCENE) < 2
    assert difference(pixels(data, region=(20, 30, 100, 50)), SCENE.crop((20, 30, 120, 80))) < 2


def test_formats_that_turn_themselves_are_turned_once():
    stored, tags = stored_for(SCENE, 6), exif(6).tobytes()
    assert difference(pixels(heic(stored, exif=tags)), SCENE) < 2
    assert difference(pixels(encoded(stored, "AVIF", exif=tags, quality=90, speed=10)), SCENE) < 2
    jpeg = encoded(stored, "JPEG", exif=tags, quality=95)
    repacked = pillow_jxl.Encoder(mode="RGB", lossless=True)(jpeg, *stored.size, jpeg_encode=True)
    assert difference(pixels(bytes(repacked)), SCENE) < 2


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "PSD"])
def test_the_profile_is_applied(format):
    stored, profile = Image.merge("RGB", SCENE.split()[::-1]), swapped_profile()
    options = {"quality": 98} if format != "TIFF" else {}
    if format == "PSD":
        data = psd(stored, 16, profile)
    else:
        data = encoded(stored, format, icc_profile=profile, **options)
    assert difference(pixels(data), SCENE) < 2


def test_press_colours_go_through_their_profile():
    source = pyvips.Image.new_from_array(np.asarray(SCENE), interpretation="srgb")
    press = source.icc_transform("cmyk", input_profile="srgb")
    shown = pixels(press.jpegsave_buffer(Q=95))
    naive = Image.open(io.BytesIO(press.jpegsave_buffer(Q=95))).convert("RGB")
    assert difference(shown, SCENE) < difference(naive, SCENE) / 3


def test_wide_gamuts_that_are_only_named_are_converted():
    patch = Image.new("RGB", (64, 64), (100, 180, 60))
    tags = exif()
    tags.get_ifd(ExifTags.IFD.Exif).update(
        {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    )
    adobe = pixels(encoded(patch, "JPEG", quality=100, exif=tags))
    assert difference(adobe[0, 0], (0, 181, 46)) < 6
    source = pyvips.Image.new_from_array(np.asarray(patch), interpretation="srgb")
    expected = source.icc_transform("srgb", input_profile="p3").numpy()
    assert difference(pixels(heic(patch, color_primaries=12)), expected) < 2


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("side", [160, 30])
def test_transparency_lies_over_white_and_hides_what_is_under_it(format, side):
    alpha = Image.linear_gradient("L").resize(SCENE.size).point(lambda v: (v - 80) * 3)
    hidden = Image.composite(SCENE, Image.new("RGB", SCENE.size, "red"), alpha.point(bool, "1"))
    hidden.putalpha(alpha)
    shown = Image.composite(SCENE, Image.new("RGB", SCENE.size, "white"), alpha)
    got = pixels(encoded(hidden, format, lossless=True, exact=True), side=side)
    assert difference(got, shown.resize(got.shape[1::-1], Image.HAMMING)) < 1.5


@pytest.mark.parametrize(("mode", "format"), [("P", "PNG"), ("P", "GIF"), ("L", "PNG")])
def test_a_transparent_colour_is_white(mode, format):
    drawing = Image.new("L", (8, 8), 0)
    drawing.paste(90, (0, 0, 4, 8))
    got = pixels(encoded(drawing.convert(mode), format, transparency=0))
    assert got[0, 0].tolist() == [90] * 3
    assert got[0, 7].tolist() == [255] * 3


def test_black_drawings_differ_by_their_alpha_alone():
    for seed in (1, 2):
        drawing = Image.new("LA", SCENE.size)
        drawing.putalpha(ink := scene(seed=seed).convert("L"))
        assert difference(pixels(encoded(drawing, "PNG"))[..., 0], 255 - np.asarray(ink)) < 1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "BMP", "WEBP"])
@pytest.mark.parametrize(
    ("size", "reduced"),
    [((1, 1), (1, 1)), ((9000, 2), (1024, 1)), ((1, 5000), (1, 1024)), ((3000, 500), (1024, 171))],
)
def test_flat_tiny_and_thin_pictures(format, size, reduced):
    got = pixels(encoded(Image.new("RGB", size, (200, 100, 50)), format))
    assert difference(got, Image.new("RGB", reduced, (200, 100, 50))) < 2
    assert max(decode_thumbnail(encode_thumbnail(got)).shape[:2]) == min(256, max(reduced))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "JPEG2000", "BMP"])
@pytest.mark.parametrize("streamed", [False, True])
def test_shortcuts_give_what_a_full_decode_gives(format, streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr(vips, "STREAM_PIXELS", 0)
    speed = {"method": 0, "compress_level": 1}
    lossy = {"JPEG": {"quality": 95}, "WEBP": {"quality": 95}, "JPEG2000": {"irreversible": True}}
    data = encoded(LARGE, format, **speed, **lossy.get(format, {}))
    assert difference(pixels(data, side=100), LARGE.resize((149, 100), Image.HAMMING)) < 2.5
    expected = LARGE.crop((301, 203, 901, 503)).resize((200, 100), Image.HAMMING)
    assert difference(pixels(data, side=100, region=(301, 203, 600, 300)), expected) < 2


def test_a_stale_exif_thumbnail_is_never_shown():
    stale = encoded(scene((600, 400), seed=1), "JPEG", quality=30)
    ifds = bytes.fromhex("49492a00 08000000 0000 0e000000 0200")  # An empty IFD0, and then IFD1.
    ifds += bytes.fromhex("0102 0400 01000000 2c000000 0202 0400 01000000")
    tags = b"Exif\0\0" + ifds + len(stale).to_bytes(4, "little") + bytes(4) + stale
    got = pixels(encoded(LARGE, "JPEG", quality=95, exif=tags))
    assert difference(got, LARGE.resize((383, 256))) < 2


def test_a_heic_thumbnail_stands_in_where_it_is_nearly_large_enough(monkeypatch):
    photo = scene((800, 600))
    data = heic(photo, thumbnails=[320])
    assert difference(pixels(data, side=600), photo) < 2
    monkeypatch.setattr(pillow_heif.HeifImage, "load", None)  # Leaves only the thumbnail.
    picture = decode_picture(data)
    assert (picture.facts.width, picture.facts.height) == (800, 600)
    assert difference(picture.pixels, photo.resize((341, 256))) < 3


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_raw_shows_its_preview_upright(orientation, tmp_path):
    upright = scene((600, 400) if orientation < 5 else (400, 600))
    preview = stored_for(upright, orientation)
    path = write_dng(tmp_path / "caf\udce9.DNG", scene((900, 600), seed=1), preview, orientation)
    for source in (path, path.read_bytes()):
        picture = decode_picture(source)
        assert (picture.facts.width, picture.facts.height) == (
            upright.width * 1.5,
            upright.height * 1.5,
        )
        assert picture.facts.taken == JULY
        assert difference(picture.pixels, upright.resize(picture.pixels.shape[1::-1])) < 2


def test_a_raw_preview_that_is_upright_already_is_not_turned(tmp_path):
    upright = scene((400, 600))
    path = write_dng(tmp_path / "a.dng", scene((900, 600)), upright, orientation=6)
    assert difference(pixels(path), upright.resize((256, 384))) < 2


def test_raw_with_only_a_thumbnail_is_developed(tmp_path):
    upright = scene((600, 900))
    got = pixels(write_dng(tmp_path / "a.dng", stored_for(upright, 6), orientation=6))
    expected = np.asarray(upright.resize((256, 384)))
    assert np.corrcoef(got.ravel(), expected.ravel())[0, 1] > 0.98  # Its exposure is automatic.


@pytest.mark.parametrize(
    ("text", "fraction", "taken"),
    [
        ("2019:07:14 10:30:00", None, JULY),
        ("2019:07:14 10:30:00", "25", JULY + 0.25),
        ("2019:07:14 10:30:00", "  ", JULY),
        ("0000:00:00 00:00:00", None, None),
        ("yesterday", None, None),
    ],
)
def test_capture_time(text, fraction, taken):
    for format in ("JPEG", "PNG", "TIFF", "JXL"):
        data = encoded(SCENE, format, exif=exif(taken=text, fraction=fraction).tobytes())
        assert decode_picture(data).facts.taken == taken


@pytest.mark.parametrize("region", [(200, 0, 41, 10), (-1, 0, 5, 5), (0, 160, 1, 1), (5, 5, 0, 5)])
def test_a_bad_region_is_the_askers_mistake(region):
    with pytest.raises(WhyalikeError, match="region") as refusal:
        decode_picture(encoded(SCENE, "TIFF"), region=region)
    assert refusal.type is WhyalikeError
