"""Saving a picture file at a scale and a quality, as each of several programs does it.

Each takes (source, target, scale, quality), and resamples and compresses in its own way.
"""

import av
import cv2
import pyvips
from PIL import Image, ImageOps
from PySide6.QtCore import Qt
from PySide6.QtGui import QImageReader


def _scaled(width, height, scale):
    return round(width * scale), round(height * scale)


def pillow(source, target, scale, quality):
    image = ImageOps.exif_transpose(Image.open(source))
    image.resize(_scaled(*image.size, scale), Image.LANCZOS).save(target, quality=quality)


def pillow_with_tags(source, target, scale, quality):
    image = Image.open(source)
    small = image.resize(_scaled(*image.size, scale))
    small.save(target, quality=quality, exif=image.getexif(), progressive=True)


def vips(source, target, scale, quality):
    width = pyvips.Image.new_from_file(str(source)).autorot().width
    small = pyvips.Image.thumbnail(str(source), round(width * scale), height=100_000)
    small.jpegsave(str(target), Q=quality)


def opencv(source, target, scale, quality):
    pixels = cv2.imread(str(source))
    small = cv2.resize(pixels, _scaled(*pixels.shape[1::-1], scale), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(target), small, [cv2.IMWRITE_JPEG_QUALITY, quality])


def ffmpeg(source, target, scale, quality):
    image = ImageOps.exif_transpose(Image.open(source)).convert("RGB")
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height = size = _scaled(*image.size, scale)
    encoder.pix_fmt = "yuvj420p"
    encoder.qmin = encoder.qmax = max(2, round((100 - quality) / 4))
    frame = av.VideoFrame.from_image(image).reformat(*size, "yuvj420p", interpolation="BICUBIC")
    target.write_bytes(b"".join(map(bytes, encoder.encode(frame) + encoder.encode())))


def qt(source, target, scale, quality):
    reader = QImageReader(str(source))
    reader.setAutoTransform(True)
    image = reader.read()
    size = _scaled(image.width(), image.height(), scale)
    smooth = Qt.TransformationMode.SmoothTransformation
    image.scaled(*size, Qt.AspectRatioMode.IgnoreAspectRatio, smooth).save(
        str(target), None, quality
    )


PROGRAMS = (pillow, pillow_with_tags, vips, opencv, ffmpeg, qt)
