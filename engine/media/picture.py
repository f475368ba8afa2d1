"""A picture file as a viewer shows it: upright, 8-bit sRGB, transparency over white."""

import errno
import io
import os
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from PIL import Image

from ..runtime.arrays import Pixels
from ..runtime.disk import StrPath
from ..runtime.errors import UnreadableFile, WhyalikeError
from .decoders import avif, common, ffmpeg, jpeg, jxl, png, psd, raw
from .decoders.decoded import Decoded
from .file_types import MAX_PIXELS, RAW_SUFFIXES, SIDE, Facts, Region, suffix
from .files import open_regular
from .formats import HEAD_BYTES, picture_format, why_no_picture
from .framing import Request
from .metadata import Metadata

_DECODERS: dict[str, Callable[[BinaryIO, Request], Decoded]] = {
    "JPEG": jpeg.decode,
    "RAW": raw.decode,
    "TIFF": common.decode_tiff,
    "HEIC": common.decode_heic,
    "JPEG 2000": common.decode_jpeg_2000,
    "JPEG XL": jxl.decode,
    "PSD": psd.decode,
    "PNG": png.decode,
    "AVIF": avif.decode,
    "GIF": common.decode_gif,
    **{name: partial(ffmpeg.decode, name) for name in ffmpeg.CODECS},
}
# Each gives the metadata that the format's decoder gives. Other formats hold no date.
_HEADER_READERS: dict[str, Callable[[BinaryIO], Metadata]] = {
    "JPEG": jpeg.read_header,
    "RAW": raw.read_header,
    "TIFF": common.read_tiff_header,
    "HEIC": common.read_heic_header,
    "JPEG 2000": partial(common.read_header, "JPEG 2000"),
    "JPEG XL": jxl.read_header,
    "PSD": psd.read_header,
    "PNG": png.read_header,
    "AVIF": avif.read_header,
    "GIF": common.read_gif_header,
    "WebP": partial(common.read_header, "WebP"),
}
_TALKATIVE = ("RAW", "TIFF", "JPEG XL")  # Their libraries print straight to the terminal.
_stderr_lock = threading.RLock()  # Two files may be open at once, to be compared.


@dataclass(frozen=True, slots=True)
class Picture:
    pixels: Pixels
    facts: Facts


def decode_picture(
    source: StrPath | bytes, side: int = SIDE, region: Region | None = None
) -> Picture:
    """The picture, or a region of it, with its shorter side reduced to `side`. Nothing is enlarged.

    Bad content raises `UnreadableFile`. An `OSError` is about the file itself, and may pass.
    """
    with open_picture(source) as (name, file):
        decode = _DECODERS.get(name, partial(common.decode, name))
        decoded = decode(file, Request(side, region))
        return Picture(decoded.pixels(), Facts(*decoded.framing.upright, decoded.metadata.taken))


def date_in_picture(path: StrPath) -> float | None:
    """What `decode_picture` gives as `taken`, from the headers alone. It fails in the same ways."""
    with open_picture(path) as (name, file):
        return _HEADER_READERS[name](file).taken if name in _HEADER_READERS else None


@contextmanager
def open_picture(source: StrPath | bytes) -> Iterator[tuple[str, BinaryIO]]:
    """The format's name and the file. Whatever its decoder raises becomes a plain reason."""
    with io.BytesIO(source) if isinstance(source, bytes) else open_regular(source) as file:
        name = _identify(file, "" if isinstance(source, bytes) else suffix(source))
        file.seek(0)
        with _plain_reasons(name), _muted_stderr() if name in _TALKATIVE else nullcontext():
            yield name, file


def _identify(file: BinaryIO, ending: str) -> str:
    is_named_raw = ending in RAW_SUFFIXES
    head = file.read(HEAD_BYTES)
    name = picture_format(head)
    if (is_named_raw and name in (None, "TIFF")) or (name == "TIFF" and raw.is_raw_tiff(file)):
        return "RAW"
    if name is None and ending == ".tga" and head[1:2] in (b"\0", b"\1"):
        return "TGA"  # It has no mark, and some writers leave rubbish in its unused fields.
    if name is None:
        raise UnreadableFile(why_no_picture(head) if head else "the file is empty")
    return name


@contextmanager
def _plain_reasons(name: str) -> Iterator[None]:
    try:
        yield
    except WhyalikeError, ImportError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableFile(f"too large: over {MAX_PIXELS // 10**6} million pixels") from error
    except MemoryError as error:  # Like other trouble of the system's, it may pass.
        raise OSError(errno.ENOMEM, f"not enough memory to decode this {name} file") from error
    except Exception as error:  # Damaged data makes decoders raise nearly anything.
        if _is_a_mistake_of_ours(error):
            raise
        # A damaged offset makes `seek` fail too, but only in these ways.
        if (
            type(error).__module__ == "builtins"
            and isinstance(error, OSError)
            and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW)
        ):
            raise
        raise UnreadableFile(
            f"the {name} file is damaged, cut off or of an unsupported kind ({_words(error)})"
        ) from error


def _is_a_mistake_of_ours(error: Exception) -> bool:
    """No data, however damaged, should make our own code misuse a name or a type."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    is_in_our_code = frame.f_globals.get("__name__", "").startswith("whyalike.")
    return is_in_our_code and isinstance(error, NameError | AttributeError | TypeError)


def _words(error: Exception) -> str:
    said = getattr(error, "detail", None) or (error.args[-1] if error.args else "no reason given")
    text = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
    return text.strip().partition("\n")[0][:100]


@contextmanager
def _muted_stderr() -> Iterator[None]:
    with _stderr_lock, open(os.devnull, "wb") as nowhere, ExitStack() as undo:
        with suppress(OSError):  # A windowed program may have no stderr.
            saved = os.dup(2)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, 2)
            os.dup2(nowhere.fileno(), 2)
        yield
