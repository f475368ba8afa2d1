"""Tell what a file holds by its first bytes, since names lie."""

import re

HEAD_BYTES = 64

# Only these are ever decoded. Pillow knows more, and hands one of them (EPS) to another program.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "RAW": rb"II\*\x00....CR|....ftypcrx |FUJIFILMCCD-RAW|II(RO|RS|U\x00)|MMOR|II....HEAPCCDR",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "AVIF": rb"....ftyp(....){0,8}avi[fs]",
    "HEIC": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\x00\x00\x00\x0cJXL ",
    "JPEG 2000": rb"\xff\x4f\xff\x51|\x00\x00\x00\x0cjP  ",
    "PSD": rb"8BPS",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00",
    "ICO": rb"\x00\x00\x01\x00",
    "QOI": rb"qoif",
    "PNM": rb"P[1-6]\s",
}
_VIDEO = rb"....(ftyp|moov|mdat)|\x1a\x45\xdf\xa3|RIFF....AVI "
_OTHER_THINGS = {
    "nothing but zeros at its start": rb"\x00+\Z",
    "a PDF or PostScript document": rb"%PDF|%!PS",
    "a Mac's note about another file": rb"\x00\x05\x16\x07",
    "a playlist that refers to other files": rb"#EXTM3U|ffconcat|\[playlist]",
    "text": rb"(\xef\xbb\xbf)?[\s -~]+\Z",
}


def picture_format(head: bytes) -> str | None:
    return _first_match(_SIGNATURES, head)


def why_no_picture(head: bytes) -> str:
    thing = _first_match({"a video": _VIDEO, **_OTHER_THINGS}, head)
    return f"holds {thing}, not a picture" if thing else "not a picture in any known format"


def why_no_video(head: bytes) -> str:
    if picture_format(head):
        return "holds a picture, not a video"
    if re.match(_VIDEO, head, re.DOTALL):
        return "the video is cut off or damaged: its header or index cannot be read"
    thing = _first_match(_OTHER_THINGS, head)
    return f"holds {thing}, not a video" if thing else "not a video in any known format"


def _first_match(patterns: dict[str, bytes], head: bytes) -> str | None:
    return next(
        (name for name, start in patterns.items() if re.match(start, head, re.DOTALL)), None
    )
