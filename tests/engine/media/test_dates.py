"""When a picture was taken: by the file, by its sidecars, and by its name."""

import calendar
import io
import json
import os
import struct
import zlib

import brotli
import numpy as np
import pillow_heif
import pillow_jxl
import pytest
import tifffile
from PIL import ImageFile

from support.clips import clock, write_clip
from support.pictures import encoded, exif, png_chunk, png_with, psd, scene, write_dng, xmp
from whyalike.engine.media.clip import Clip
from whyalike.engine.media.dates import (
    Sidecars,
    date_in_file,
    date_in_name,
    date_in_sidecars,
    is_sidecar_name,
)
from whyalike.engine.media.decoders import vips
from whyalike.engine.media.picture import decode_picture
from whyalike.engine.media.video import probe_video
from whyalike.engine.media.video_dates import date_in_video

SCENE = scene((64, 48))
NEW_YORK = "EST5EDT,M3.2.0,M11.1.0"
EXIF = exif(taken="2019:07:14 10:30:00").tobytes()
XMP = xmp({"exif:DateTimeOriginal": "2019-07-14T10:30:00"})
OLDER_XMP = xmp({"exif:DateTimeOriginal": "2001-01-01T00:00:00"})
TAKEOUT = json.dumps({"photoTakenTime": {"timestamp": "1563100200"}})


def july(hour=10, minute=30, second=0):
    return calendar.timegm((2019, 7, 14, hour, minute, second))


def heic(**metadata):
    data = io.BytesIO()
    pillow_heif.from_pillow(SCENE).save(data, enc_params={"preset": "ultrafast"}, **metadata)
    return data.getvalue()


def jxl_with(kind, body):
    box = struct.pack(">I4s", 8 + len(body), kind) + body
    plain = encoded(SCENE, "JXL", use_container=True, effort=1)
    return plain[:32] + box + plain[32:]


def psd_with(resource, data):
    return psd(SCENE, profile=data + bytes(len(data) % 2)).replace(
        b"8BIM\x04\x0f", b"8BIM" + resource.to_bytes(2)
    )


def tiff_with_xmp(dtype):
    data = io.BytesIO()
    tags = [(700, "B", len(XMP), XMP)]
    tifffile.imwrite(data, np.asarray(SCENE, dtype), photometric="rgb", extratags=tags)
    return data.getvalue()


def packed_jpeg():
    jpeg = encoded(SCENE, "JPEG", exif=EXIF)
    return bytes(pillow_jxl.Encoder(mode="RGB", lossless=True)(jpeg, *SCENE.size, jpeg_encode=True))


def magick_profile(name, data):
    text = f"\n{name}\n{len(data):8}\n{data.hex()}\n".encode()
    return png_chunk(b"zTXt", f"Raw profile type {name}\0\0".encode() + zlib.compress(text))


DATED = {
    **{
        f"{format} EXIF": lambda format=format: encoded(SCENE, format, exif=EXIF)
        for format in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "JXL")
    },
    **{
        f"{format} XMP": lambda format=format: encoded(SCENE, format, xmp=XMP + b"\0")
        for format in ("JPEG", "WEBP", "AVIF", "JPEG2000")
    },
    "EXIF before XMP": lambda: encoded(SCENE, "JPEG", exif=EXIF, xmp=OLDER_XMP),
    "XMP after blank EXIF": lambda: encoded(
        SCENE, "JPEG", exif=exif(taken="0000:00:00 00:00:00"), xmp=XMP
    ),
    "HEIC EXIF": lambda: heic(exif=EXIF),
    "HEIC XMP": lambda: heic(xmp=XMP),
    "TIFF XMP": lambda: tiff_with_xmp("u1"),
    "float TIFF XMP": lambda: tiff_with_xmp("f4"),
    "BigTIFF EXIF": lambda: encoded(SCENE, "TIFF", exif=EXIF, big_tiff=True),
    "PNG XMP": lambda: png_with(SCENE, png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + XMP)),
    "PNG EXIF after the pixels": lambda: png_with(SCENE, late=png_chunk(b"eXIf", EXIF[6:])),
    "PNG EXIF as text": lambda: png_with(SCENE, late=magick_profile("exif", EXIF)),
    "PNG XMP as text": lambda: png_with(SCENE, magick_profile("xmp", XMP)),
    "JPEG XL compressed EXIF": lambda: jxl_with(
        b"brob", b"Exif" + brotli.compress(bytes(4) + EXIF[6:])
    ),
    "JPEG XL EXIF at an offset": lambda: jxl_with(b"Exif", b"\0\0\0\6" + EXIF),
    "JPEG XL compressed XMP": lambda: jxl_with(b"brob", b"xml " + brotli.compress(XMP)),
    "JPEG XL packed from a JPEG": packed_jpeg,
    "PSD EXIF": lambda: psd_with(1058, EXIF[6:]),
    "PSD XMP": lambda: psd_with(1060, XMP),
}


@pytest.mark.parametrize("form", DATED)
def test_the_date_in_a_picture_needs_no_decoding_and_is_the_decoders(form, tmp_path, monkeypatch):
    (path := tmp_path / "photo").write_bytes(DATED[form]())
    assert decode_picture(path).facts.taken == july()
    monkeypatch.setattr(ImageFile.ImageFile, "load", None)
    monkeypatch.setattr(vips, "reduce", None)
    monkeypatch.setattr(pillow_jxl, "Decoder", None)
    assert date_in_file(path) == july()


@pytest.mark.parametrize(("taken", "expected"), [("2019:07:14 10:30:00", july()), ("", None)])
def test_a_raw_file_has_its_date_or_none_in_any_zone(taken, expected, tmp_path, time_zone):
    time_zone(NEW_YORK)
    path = write_dng(tmp_path / "a.dng", SCENE, taken=taken)
    assert date_in_file(path) == decode_picture(path).facts.taken == expected


def test_raw_files_that_are_no_tiffs_have_their_dates(tmp_path):
    def folder(tag, content):
        return content + struct.pack("<HHIII", 1, tag, len(content), 0, len(content))

    files = {
        "a.crw": b"II\x0e\0\0\0HEAPCCDR"
        + folder(0x300A, folder(0x180E, struct.pack("<I", july()))),
        "a.raf": b"FUJIFILMCCD-RAW ".ljust(148) + encoded(SCENE, "JPEG", exif=EXIF),
        "a.mrw": b"\0MRM\0\0\1\0\0TTW\0\0\0\xf8" + EXIF[6:],
        "a.orf": EXIF[6:8] + b"OR" + EXIF[10:],
        "a.cr3": b"\0\0\0\x18ftypcrx " + bytes(16) + b"CMT2" + EXIF[6:],
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert {name: date_in_file(tmp_path / name) for name in files} == dict.fromkeys(files, july())


def test_a_bad_file_has_no_date_but_a_missing_one_is_an_error(tmp_path):
    for name in ("a.jpg", "a.mp4", "a.nef"):
        for content in (b"", b"words", b"\xff\xd8\xff\xe1\xff"):
            (tmp_path / name).write_bytes(content)
            assert date_in_file(tmp_path / name) is None
    with pytest.raises(FileNotFoundError):
        date_in_file(tmp_path / "gone.jpg")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({}, july(20, 30)),
        ({"com.samsung.android.utc_offset": "-1000"}, july(14, 30)),
        ({"com.samsung.android.utc_offset": "soon"}, july(20, 30)),
        ({"com.apple.quicktime.creationdate": "2019-07-14T17:30:00-0700"}, july(17, 30)),
        ({"date": "2019-07-14T18:30:00-0600"}, july(18, 30)),
        ({"date": "1999"}, july(20, 30)),
        ({"creation_time": "2019-01-15T00:30:00Z"}, calendar.timegm((2019, 1, 14, 19, 30, 0))),
        ({"creation_time": "1970-01-01T00:00:01Z"}, None),
    ],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_video_is_dated_by_its_own_offset_or_else_this_zone(
    name, tags, expected, tmp_path, time_zone, monkeypatch
):
    time_zone(NEW_YORK)
    metadata = {"creation_time": "2019-07-15T00:30:00Z"} | tags
    muxer = {"movflags": "use_metadata_tags"} if name == "a.mp4" else {}
    path = write_clip(tmp_path / name, clock(2), metadata=metadata, muxer=muxer)
    assert probe_video(path).taken == expected
    monkeypatch.setattr(Clip, "decode", None)
    assert date_in_file(path) == expected


def test_a_cameras_own_clock_is_not_moved_to_this_zone(time_zone):
    time_zone(NEW_YORK)
    assert date_in_video({"creation_time": "2019-07-14 10:30:00"}, b"") == july()  # As in AVI.
    camcorder = b"MDPM" + bytes.fromhex("03 13 01000003 00 18 02201907 19 14100000 03")
    assert date_in_video({}, camcorder) == july(10, 0)


LONG = "A long afternoon by the sea with all of the family"


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("a.jpg", "a.jpg.xmp"),
        ("a.jpg", "A.XMP"),
        ("É.JPG", "e\u0301.jpg.xmp"),
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a.jpg", "a.jpg.suppl.json"),
        (f"{LONG[:41]}.jpg", f"{LONG[:41]}.jpg..json"),
        (f"{LONG[:44]}.jpg", f"{LONG[:44]}.j.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(2).jpg", f"{LONG[:46]}(2).json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-bearbeitet(1).jpg", "a.jpg.supplemental-me(1).json"),
        ("a(1)-edited.jpg", "a.jpg(1).json"),
        (f"{LONG[:43]}-edi.jpg", f"{LONG[:43]}.jp.json"),
        ("IMG_1.HEIC", "IMG_O1.AAE"),
        ("a.nef", "a.nef.pp3"),
        ("a.mp4", "a.en.srt"),
        ("a.jpg", "a.WAV"),
    ],
)
def test_a_sidecar_is_found(picture, sidecar):
    assert is_sidecar_name(sidecar.encode())
    assert Sidecars([sidecar.encode(), b"b.xmp"]).of(picture.encode()) == [sidecar.encode()]


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("a.jpg", "a.png.xmp"),
        ("a.jpg", "a.png.json"),
        ("a.jpg", "ab.jpg.json"),
        ("a.jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.json"),
        ("a-e.jpg", "a.jpg.json"),
        ("a.jpg", "a.pdf"),
    ],
)
def test_anothers_sidecar_is_not_taken(picture, sidecar):
    assert Sidecars([sidecar.encode()]).of(picture.encode()) == []


def test_sidecars_come_in_the_order_in_which_they_count():
    names = [b"a.jpg.xmp", b"a.JPG.xmp", b"a.xmp", b"a.jpg.json", b"a.json", b"a.aae"]
    assert Sidecars(reversed(names)).of(b"a.jpg") == names


def dated_by(folder, **sidecars):
    names = [name.replace("_", ".") for name in sidecars]
    for name, content in zip(names, sidecars.values(), strict=True):
        (folder / name).write_bytes(content)
    return date_in_sidecars(os.fsencode(folder), [name.encode() for name in names])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_sidecars_are_read_in_any_unicode_encoding(encoding, tmp_path, time_zone):
    time_zone(NEW_YORK)
    assert dated_by(tmp_path, a_XMP=XMP.decode().encode(encoding)) == july()
    assert dated_by(tmp_path, a_json=TAKEOUT.encode(encoding)) == july(6, 30)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (xmp({"xmp:CreateDate": "2020-01-01", "ps:DateCreated": "2019-07-14T10:30+09:00"}), july()),
        (xmp({"xmp:CreateDate": "2019:07:14 10:30:00.5"}), july() + 0.5),
        (xmp({"ps:DateCreated": "1965"}), calendar.timegm((1965, 1, 1, 0, 0, 0))),
        (xmp({}).replace(b" xmlns:ps", b' xmp:CreateDate="2019-07-14T10:30:00" xmlns:ps'), july()),
        (xmp({"xmp:ModifyDate": "2019-07-14T10:30:00"}), None),
        (xmp({"xmp:Pantry": '<rdf:Description xmp:CreateDate="2019-07-14"/>'}), None),
        (b'<!DOCTYPE x [<!ENTITY d "2019-07-14">]>' + xmp({"xmp:CreateDate": "&d;"}), None),
        (b'<?xml version="1.0" encoding="none"?>' + XMP, None),
        (XMP[:-30], None),
    ],
    ids=range(9),
)
def test_which_date_in_xmp_counts(document, expected, tmp_path):
    assert dated_by(tmp_path, a_xmp=document) == expected


def test_a_useless_sidecar_gives_way_to_the_next(tmp_path):
    useless = [b"", b"[]", b"[" * 100_000, b"\xff\xfe\0", TAKEOUT.encode() + b" " * (9 << 20)]
    useless += [TAKEOUT.replace("1563100200", bad).encode() for bad in ("0", "nan", "9" * 30)]
    useless.append(TAKEOUT.replace("photoTakenTime", "creationTime").encode())
    for content in useless:
        assert dated_by(tmp_path, a_json=content) is None
        assert dated_by(tmp_path, a_json=content, a_txt=OLDER_XMP, a_xmp=XMP) == july()


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_sidecar_that_is_a_pipe_or_is_gone_has_no_date(tmp_path):
    os.mkfifo(tmp_path / "a.xmp")
    assert date_in_sidecars(os.fsencode(tmp_path), [b"a.xmp", b"a.json"]) is None


NAMES = {
    july(): [
        "IMG_20190714_103000.jpg",
        "IMG_20190714_103000_1.jpg",
        "IMG20190714103000.jpg",
        "20190714_103000(0).jpg",
        "20190714T103000",
        "00001IMG_00001_BURST20190714103000123_COVER.jpg",
        "DJI_20190714103000_0001_D.JPG",
        "WP_20190714_10_30_00_Pro.jpg",
        "Screenshot_20190714-103000_Chrome.png",
        "Screenshot_2019-07-14-10-30-00-123_com.android.chrome.jpg",
        "Screenshot 2019-07-14 103000.png",
        "Screenshot 2019-07-14 at 10.30.00.png",
        "Screenshot from 2019-07-14 10-30-00.png",
        "Captura de pantalla 2019-07-14 a las 10.30.00.png",
        "WhatsApp Image 2019-07-14 at 10.30.00 AM (1).jpeg",
        "signal-2019-07-14-103000.jpg",
        "photo_2019-07-14_10-30-00.jpg",
        "photo_12@14-07-2019_10-30-00.jpg",
        "KakaoTalk_20190714_103000123.jpg",
        "vlcsnap-2019-07-14-10h30m00s123.png",
        "Photo on 14-07-2019 at 10.30.jpg",
        "2019-07-14 10.30.00",
    ],
    july(22, 30): [
        "Screen Shot 2019-07-14 at 10.30.00\u202fPM.png",
        "스크린샷 2019-07-14 오후 10.30.00.png",
        "截屏2019-07-14 下午10.30.00.png",
    ],
    july(0, 5): ["Screen Shot 2019-07-14 at 12.05.00 AM.png"],
    july(0, 0): [
        "IMG-20190714-WA0003.jpg",
        "2019-07-14 beach.jpg",
        "2019-07-14 1920x1080.jpg",
        "IMG_20190714_0001.jpg",
        "scan 07-14-2019.jpg",
    ],
    july(6, 30): [  # These are in UTC.
        "PXL_20190714_103000123.MP.jpg",
        "FB_IMG_1563100200000.jpg",
        "mmexport1563100200000.jpg",
        "1563100200000.jpg",
    ],
    None: [
        "IMG_1234.jpg",
        "DSC20190714.jpg",
        "P1010714.jpg",
        "00001201.jpg",
        "19201080.jpg",
        "wallpaper_2048_1024.jpg",
        "20481024.jpg",
        "120190714.jpg",
        "2019071412.jpg",
        "1563100200.jpg",
        "received_1563100200000123.jpg",
        "a3f20190714bc9.jpg",
        "c0ffee20190714103000deadbeef1234.jpg",
        "20190714-1030-4000-8000-0123456789ab.jpg",
        "20190714_10153012345678901_1234567890_n.jpg",
        "20190714_ab12cd34ef_o.jpg",
        "2019-02-30.jpg",
        "scan 03-04-2019.jpg",
    ],
}


@pytest.mark.parametrize("expected", NAMES)
def test_dates_in_names(expected, time_zone):
    time_zone(NEW_YORK)
    names = NAMES[expected]
    assert {name: date_in_name(name) for name in names} == dict.fromkeys(names, expected)
