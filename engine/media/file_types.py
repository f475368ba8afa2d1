"""Which files count as pictures and videos, and what is known of one without its pixels."""

import os
from dataclasses import dataclass
from typing import Literal

from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile
from .files import open_regular
from .formats import HEAD_BYTES, picture_format, video_format

SIDE = 256  # The shorter side of the pixels that every view starts from.
MAX_PIXELS = 300_000_000


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl"
    " sr2 srf srw x3f"
)
PICTURE_SUFFIXES = RAW_SUFFIXES | _suffixes(
    "jpg jpeg jpe jfif jif mpo png apng webp tif tiff gif bmp dib heic heif hif avif jxl"
    " jp2 j2k j2c jpf jpx psd ico qoi pbm pgm ppm pnm psb pam pfm exr hdr dpx jls tga targa pcx dcx"
    " dds blp sgi ras xbm xpm xwd cur icns fits jps pjpeg pjpg insp"
)
VIDEO_SUFFIXES = _suffixes(
    "mp4 m4v mov qt avi divx mkv webm 3gp 3gpp 3g2 mts m2ts m2t ts mpg mpeg mpe m1v m2v mpv vob vro"
    " mod tod wmv asf wtv flv f4v insv dv dif mxf ogv rm rmvb nut y4m ivf h264 264 h265 265 hevc"
)
SIDECAR_SUFFIXES = _suffixes(
    "xmp json aae pp3 dop on1 acr arp cos nksc rrdata pto srt vtt ass ssa sub idx smi thm lrv lrf"
    " moi modd moff wav mp3 m4a txt xml nfo yml yaml gpx tfw jgw pgw"
)
# Source code, music, firmware and the like go by these too, so the content must decide.
_SHARED_SUFFIXES = _suffixes(
    "ts mts mod tod raw dif mos dcr srf erf hdr cur ras dds dcx pam pfm blp fits rm nut asf mpv ivf"
)
_OTHER_SUFFIXES = SIDECAR_SUFFIXES | _suffixes(
    # Unfinished downloads and copies.
    "part partial crdownload download opdownload filepart !ut !qb aria2 tmp temp icloud"
    # Documents and drawings.
    " pdf ps eps ai svg svgz wmf emf indd doc docx xls xlsx ppt pptx odt ods odp odg rtf epub"
    " md rst tex csv tsv html htm log"
    # Sound and playlists.
    " aac ac3 aif aiff amr flac m4b m4p m4r mid mka oga opus wma m3u m3u8 pls cue"
    " mpl cpi bdm ifo bup"
    # Archives, programs and their data.
    " zip gz bz2 xz zst 7z rar tar tgz iso dmg pkg deb rpm apk jar whl exe dll so dylib o a lib"
    " class pyc db sqlite ini cfg conf toml plist lock lnk url ttf otf woff woff2 npy npz h5 pt"
    " c cc cpp h hpp cs css go java js jsx mjs cjs map kt php py pyi rb rs sh sql swift tsx vue"
)
_BY_SUFFIX: dict[bytes, Literal["media", "other"]] = {
    **{s.encode(): "media" for s in (PICTURE_SUFFIXES | VIDEO_SUFFIXES) - _SHARED_SUFFIXES},
    **{s.encode(): "other" for s in _OTHER_SUFFIXES},
}

Region = tuple[int, int, int, int]  # x, y, width, height, in pixels of the upright picture.
Box = tuple[float, float, float, float]  # The same, as shares of the picture's width and height.
WHOLE: Box = (0, 0, 1, 1)


@dataclass(frozen=True, slots=True)
class Facts:
    width: int  # Upright, at full size.
    height: int
    taken: float | None  # The camera's wall-clock time, read as if it were UTC, in seconds.
    duration: float | None = None  # Videos only, in seconds.


def suffix(path: StrPath) -> str:
    return os.path.splitext(path)[1].lower()


def by_name(name: bytes) -> Literal["media", "other", "unknown"]:
    """What a file's name alone says. For "unknown", `holds_media` decides."""
    _, dot, ending = name.lower().rpartition(b".")
    if ending == b"insv" and name[:4].lower() == b"lrv_":  # An Insta360's small companion.
        return "other"
    return _BY_SUFFIX.get(dot + ending, "unknown")


def holds_media(path: StrPath) -> bool:
    """Whether the first bytes are a picture's or a video's. `OSError` passes through."""
    return _content(path) is not None


def is_video(path: StrPath) -> bool:
    """By the first bytes. The suffix decides where they cannot be read or mean nothing."""
    try:
        content = _content(path)
    except OSError:
        content = None
    return content == "video" if content else suffix(path) in VIDEO_SUFFIXES


def _content(path: StrPath) -> Literal["picture", "video"] | None:
    try:
        with open_regular(path) as file:
            head = file.read(HEAD_BYTES)
    except UnreadableFile:
        return None
    return "picture" if picture_format(head) else "video" if video_format(head) else None


def check_size(width: int, height: int, limit: int = MAX_PIXELS) -> None:
    """Refuse by the header alone, before any decoder sets memory aside."""
    if width * height > limit:
        raise UnreadableFile(
            f"too large: {width:,} x {height:,} pixels, and the limit is {limit // 10**6} million"
        )


def in_pixels(box: Box, width: int, height: int) -> Region:
    """What lies of the box within a picture of this size, and at least one pixel."""
    x, y, across, down = box
    left, top = (min(max(round(at * side), 0), side - 1) for at, side in ((x, width), (y, height)))
    right, bottom = min(round((x + across) * width), width), min(round((y + down) * height), height)
    return left, top, max(right - left, 1), max(bottom - top, 1)


def is_whole_jpeg(data: bytes) -> bool:
    """By its two ends, which is enough to tell a thumbnail that was lost or cut off."""
    return data.startswith(b"\xff\xd8") and data.endswith(b"\xff\xd9")
