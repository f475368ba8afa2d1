"""Tell what a file holds by its first bytes, since names lie."""

import re

HEAD_BYTES = 1024  # Enough for five packets of a transport stream, which has no other mark.
_OPENING_BYTES = 64


def _compiled(patterns: dict[str, bytes]) -> dict[str, re.Pattern[bytes]]:
    return {name: re.compile(start, re.DOTALL) for name, start in patterns.items()}


# Only these are ever decoded. Pillow knows more, and hands one of them (EPS) to another program.
# Where a format's mark is short, its pattern also asks for a sensible header, so that other files
# do not pass for pictures.
_PICTURES = _compiled(
    {
        "JPEG": rb"\xff\xd8\xff(?!\xf7)",
        "PNG": rb"\x89PNG\r\n\x1a\n",
        "RAW": rb"II\*\x00....CR|....ftypcrx |FUJIFILMCCD-RAW|II(RO|RS|U\x00)|MMOR|II....HEAPCCDR"
        rb"|\x00MRM|FOVb",
        "TIFF": rb"II[*+]\x00|MM\x00[*+]",
        "WebP": rb"RIFF....WEBP",
        "GIF": rb"GIF8[79]a",
        "AVIF": rb"....ftyp(....){0,8}avi[fs]",
        "HEIC": rb"....ftyp(he[iv][cxms]|m[is]f1)",
        "JPEG XL": rb"\xff\x0a|\x00\x00\x00\x0cJXL ",
        "JPEG 2000": rb"\xff\x4f\xff\x51|\x00\x00\x00\x0cjP  ",
        "JPEG-LS": rb"\xff\xd8\xff\xf7",
        "PSD": rb"8BPS",
        "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00",
        "DIB": rb"[\x28\x34\x38\x6c\x7c]\0\0\0..\0\0..(\0\0|\xff\xff)"
        rb"\x01\0[\x01\x04\x08\x10\x18 ]\0",
        "ICO": rb"\0\0\x01\0[^\0]\0.{11}\0(?!\0\0\0)...\0",
        "CUR": rb"\0\0\x02\0[^\0]\0...[\0\xff].\0.\0...\0.[\0-\x0f]\0\0",
        "ICNS": rb"icns[\0-\x08]",
        "QOI": rb"qoif",
        "PNM": rb"P[1-6]\s+(#|\d+\s+[#\d])",
        "PAM": rb"P7\n",
        "PFM": rb"P[Ff]\s+\d+\s+\d+\s",
        "OpenEXR": rb"v/1\x01",
        "Radiance": rb"#\?(RADIANCE|RGBE)\n",
        "DPX": rb"(SDPX|XPDS)....[Vv]\d",
        "DDS": rb"DDS \x7c\0\0\0",
        "BLP": rb"BLP[12][\0\x01]\0\0\0",
        "FTEX": rb"FTEX.\0\0\0",
        "PCX": rb"\x0a[\0\x02-\x05]\x01[\x01\x02\x04\x08]",
        "DCX": rb"\xb1\x68\xde\x3a",
        "SGI": rb"\x01\xda[\0\x01][\x01\x02]\0[\x01-\x03]",
        "Sun raster": rb"\x59\xa6\x6a\x95",
        "XBM": rb"\s*#define\s+\S+_width\s+\d+\s+#define\s+\S+_height\s.*?_bits\[]",
        "XPM": rb"/\* XPM \*/",
        "XWD": rb"\0\0..\0\0\0\x07\0\0\0\x02\0\0\0[\x01- ]",
        "MSP": rb"(DanM|LinS).[\0-\x08]",
        "Pixar": rb"\x80\xe8\0\0",
        "FITS": rb"SIMPLE  = +T",
        "FLIC": rb"....[\x11\x12]\xaf.{6}\x08\0",
        "GIMP brush": rb"\0\0..\0\0\0\x02.{12}GIMP",
        # Targa has no mark: this is a palette or none, a size, a depth and a corner to start from.
        "TGA": rb".(\0[\x02\x03\x0a\x0b]\0{4}.|\x01[\x01\x09]....[\x0f\x10\x18 ])"
        rb"....(?!\0\0)..(?!\0\0)..[\x01\x08\x10\x18 ][\0-\x3f]",
    }
)
# By FFmpeg's name for the reader. No other is allowed, because some of FFmpeg's formats are lists
# of other files or of URLs.
_VIDEOS = _compiled(
    {
        "mov": rb"\0...ftyp(?!M4[ABP] |F4[AB] )|\0...(moov|wide|free|skip|pnot|styp)|....mdat",
        "matroska": rb"\x1a\x45\xdf\xa3",
        "avi": rb"RIFF....(AVI[ X]|AMV )",
        "asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
        "flv": rb"FLV\x01",
        "mpeg": rb"\0*\0\0\x01\xba|RIFF....CDXA",
        "mpegvideo": rb"\0*\0\0\x01\xb3",
        "m4v": rb"\0\0\x01\xb0.\0\0\x01",
        "h264": rb"\0?\0\0\x01(\x09.\0\0|[\x27\x47\x67][\x42\x4d\x58\x64\x6e\x7a\xf4])",
        "hevc": rb"\0?\0\0\x01(\x40\x01\x0c|\x46\x01.\0\0)",
        "dv": rb"\x1f\x07\0[\x3f\xbf]",
        "mxf": rb"\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02",
        "ogg": rb"OggS.*(\x80theora|OVP80)",
        "rm": rb"\.RMF\0",
        "nut": rb"nut/multimedia container\0",
        "ivf": rb"DKIF\0\0",
        "yuv4mpegpipe": rb"YUV4MPEG2 ",
        "wtv": rb"\xb7\xd8\x00\x20\x37\x49\xda\x11",
        "nsv": rb"NSV[fs].{0,3}\0",
        "dhav": rb"DHAV[\xf0-\xfd]",
        # Every packet of 188, 192 or 204 bytes starts with a G, and a recording may start anywhere.
        "mpegts": rb"(?=.*[\0\xff]).{0,203}?G(?!GG)((.{187}G){4}|(.{191}G){4}|(.{203}G){4})",
    }
)
VIDEO_FORMATS = tuple(_VIDEOS)
_OTHER_THINGS = _compiled(
    {
        "nothing but zeros at its start": rb"\x00+\Z",
        "a PDF or PostScript document": rb"%PDF|%!PS",
        "a Mac's note about another file": rb"\x00\x05\x16\x07",
        "a playlist that refers to other files": rb"#EXTM3U|ffconcat|\[playlist]",
        "text": rb"(\xef\xbb\xbf)?[\s -~]+\Z",
    }
)


def picture_format(head: bytes) -> str | None:
    return _first_match(_PICTURES, head)


def video_format(head: bytes) -> str | None:
    """Ask `picture_format` first: HEIC, AVIF and Canon's RAW files start as an MP4 does."""
    return _first_match(_VIDEOS, head)


def why_no_picture(head: bytes) -> str:
    thing = "a video" if video_format(head) else _other_thing(head)
    return f"holds {thing}, not a picture" if thing else "not a picture in any known format"


def why_no_video(head: bytes) -> str:
    if picture_format(head):
        return "holds a picture, not a video"
    if video_format(head):
        return "the video is cut off or damaged: its header or index cannot be read"
    thing = _other_thing(head)
    return f"holds {thing}, not a video" if thing else "not a video in any known format"


def _other_thing(head: bytes) -> str | None:
    return _first_match(_OTHER_THINGS, head[:_OPENING_BYTES])


def _first_match(patterns: dict[str, re.Pattern[bytes]], head: bytes) -> str | None:
    return next((name for name, start in patterns.items() if start.match(head)), None)
