"""Photo-like pictures, and files of the kinds that Pillow cannot write."""

import io
import struct
import zlib

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps


def scene(size=(240, 160), seed=0):
    """Smooth colours with detail at several scales, and no symmetry."""
    random = np.random.default_rng(seed)
    total = np.zeros((size[1], size[0], 3), np.float32)
    for cells, share, bands in ((4, 0.5, 3), (12, 0.3, 1), (36, 0.2, 1)):
        noise = random.integers(256, size=(cells * 3 // 4, cells, bands), dtype=np.uint8)
        layer = Image.fromarray(noise.squeeze()).resize(size, Image.BICUBIC).convert("RGB")
        total += share * np.asarray(layer, np.float32)
    return Image.fromarray(total.astype(np.uint8))


def difference(first, second):
    """The mean distance in levels between two pictures of one size."""
    first, second = np.asarray(first, np.float32), np.asarray(second, np.float32)
    assert first.shape == second.shape
    return float(np.abs(first - second).mean())


def exif(orientation=None, taken=None, fraction=None):
    tags = Image.Exif()
    if orientation:
        tags[ExifTags.Base.Orientation] = orientation
    if taken:
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    if fraction:
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.SubsecTimeOriginal] = fraction
    return tags


def stored_for(upright, orientation):
    """The pixels that a camera stores with this orientation."""
    stored = upright.copy()
    stored.getexif()[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    return Image.fromarray(np.asarray(ImageOps.exif_transpose(stored)))


def encoded(image, format, **options):
    data = io.BytesIO()
    image.save(data, format, **options)
    return data.getvalue()


def psd(image, bits=8, profile=b""):
    planes = np.asarray(image).transpose(2, 0, 1)
    samples = planes.tobytes() if bits == 8 else (planes.astype("u2") * 257).astype(">u2").tobytes()
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, len(planes), image.height, image.width, bits, 3)
    resource = struct.pack(">4sH2xI", b"8BIM", 1039, len(profile)) + profile if profile else b""
    return header + struct.pack(">II", 0, len(resource)) + resource + bytes(6) + samples


def write_dng(path, sensor, preview=None, orientation=1, taken="2019:07:14 10:30:00"):
    """A Bayer mosaic of `sensor`, behind a JPEG preview or else a tiny thumbnail."""
    light = (np.asarray(sensor) / 255) ** 2.2 * 65535
    rows, columns = np.indices(light.shape[:2])
    mosaic = light[rows, columns, rows % 2 + columns % 2].astype(np.uint16)
    xyz_to_srgb = (3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057)
    matrix = [part for entry in xyz_to_srgb for part in (round(entry * 10_000), 10_000)]
    tags = [
        (271, "s", 0, "Testmaker"),
        (272, "s", 0, "Model One"),
        (274, "H", 1, orientation),
        (36867, "s", 0, taken),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, matrix),
        (50728, "2I", 3, (1, 1) * 3),
    ]
    first = {"subfiletype": 1, "subifds": 1, "extratags": tags, "metadata": None}
    with tifffile.TiffWriter(path) as dng:
        if preview is None:
            dng.write(np.zeros((24, 32, 3), np.uint8), photometric="rgb", **first)
        else:
            strips = iter([encoded(preview, "JPEG", quality=95)])
            layout = {"shape": (preview.height, preview.width, 3), "dtype": "u1"}
            # tifffile would want a JPEG encoder even for ready strips, so the tag is set later.
            coding = {"compression": "zlib", "photometric": "rgb", "rowsperstrip": preview.height}
            dng.write(strips, **layout, **coding, **first)
        pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
        dng.write(mosaic, photometric="cfa", extratags=pattern, metadata=None)
    if preview is not None:
        with tifffile.TiffFile(path, mode="r+b") as dng:
            dng.pages[0].tags["Compression"].overwrite(7)
            dng.pages[0].tags["PhotometricInterpretation"].overwrite(6)
    return path


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_with(image, early=b"", late=b""):
    """With more chunks before and after its pixels."""
    plain = encoded(image, "PNG")
    return plain[:33] + early + plain[33:-12] + late + plain[-12:]


def xmp(properties):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/"'
        ' xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/">'
        + "".join(f"<{name}>{value}</{name}>" for name, value in properties.items())
        + "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()
