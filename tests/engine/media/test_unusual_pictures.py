"""Sound pictures in forms that a strict decoder refuses."""

import io
import struct
import zlib

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

from support.pictures import difference, encoded, png_chunk, png_with, scene
from whyalike.engine.media.picture import decode_picture

SCENE = scene()
MAKE, DNG_VERSION = (271, "s", 0, "Canon"), (50706, "B", 4, (1, 4, 0, 0))


@pytest.mark.parametrize("tags", [[MAKE], [MAKE, DNG_VERSION]])
@pytest.mark.parametrize("levels", [0, 1])
def test_a_tiff_with_a_cameras_tags_is_no_raw_file(tags, levels):
    data = io.BytesIO()
    with tifffile.TiffWriter(data) as tiff:
        tiff.write(np.asarray(SCENE), subifds=levels, extratags=tags, metadata=None)
        for _ in range(levels):
            tiff.write(np.asarray(SCENE.reduce(4)), subfiletype=1, metadata=None)
    assert difference(decode_picture(data.getvalue()).pixels, SCENE) == 0


CHUNKS = {
    "large text": lambda: png_chunk(b"zTXt", b"Comment\0\0" + zlib.compress(b"a" * 30_000_000)),
    "large XMP": lambda: png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + b" " * 9_000_000),
    "many texts": lambda: png_chunk(b"tEXt", b"Comment\0hello") * 2000,
    "wrong checksum": lambda: png_chunk(b"tEXt", b"Comment\0hello").replace(b"hello", b"jello"),
    "bad compression": lambda: png_chunk(b"zTXt", b"XML:com.adobe.xmp\0\7nonsense"),
    "short text": lambda: png_chunk(b"iTXt", b"XML:com.adobe.xmp"),
    "bad profile": lambda: png_chunk(b"iCCP", b"name"),
    "bad EXIF": lambda: png_chunk(b"eXIf", b"MM\0*\xff"),
}


@pytest.mark.parametrize("chunk", CHUNKS)
@pytest.mark.parametrize("place", ["early", "late"])
def test_a_pngs_metadata_never_costs_its_picture(chunk, place, tmp_path, capfd):
    (path := tmp_path / "a.png").write_bytes(png_with(SCENE, **{place: CHUNKS[chunk]()}))
    assert difference(decode_picture(path).pixels, SCENE) == 0
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("bits", [8, 16, 32])
@pytest.mark.parametrize("is_packed", [False, True])
def test_large_format_and_deep_photoshop_files(version, bits, is_packed):
    small = scene((30, 20))
    planes = np.asarray(small).transpose(2, 0, 1).astype(int)
    light = ((planes / 255 + 0.055) / 1.055) ** 2.4
    samples = {8: planes.astype("u1"), 16: (planes * 257).astype(">u2"), 32: light.astype(">f4")}
    rows = [row.tobytes() for row in samples[bits].reshape(-1, small.width)]
    if is_packed:
        rows = [bytes([len(row) - 1]) + row for row in rows]
        rows.insert(0, b"".join(len(row).to_bytes(2 * version) for row in rows))
    header = struct.pack(">4sH6xHIIHH", b"8BPS", version, 3, small.height, small.width, bits, 3)
    sections = bytes(8) + (12).to_bytes(4 * version) + bytes(12)
    data = header + sections + int(is_packed).to_bytes(2) + b"".join(rows)
    assert difference(decode_picture(data).pixels, small) < 0.5


def test_an_avif_whose_alpha_has_a_limited_range(tmp_path):
    """libavif writes full-range alpha alone, so two of its pictures are put together."""
    alpha = Image.new("L", SCENE.size, 255)
    alpha.paste(0, (0, 0, 120, 160))
    parts = [
        encoded(SCENE, "AVIF", quality=100, speed=10),
        encoded(alpha, "AVIF", quality=100, speed=10, subsampling="4:0:0", range="limited"),
    ]
    with av.open(tmp_path / "a.avif", "w") as container:
        sources = [av.open(io.BytesIO(part)) for part in parts]
        streams = [container.add_stream_from_template(s.streams[0], opaque=True) for s in sources]
        for source, stream in zip(sources, streams, strict=True):
            packet = next(source.demux())
            packet.stream = stream
            container.mux(packet)
            source.close()
    shown = Image.composite(SCENE, Image.new("RGB", SCENE.size, "white"), alpha)
    assert difference(decode_picture(tmp_path / "a.avif").pixels, shown) < 1.5
