"""Draw lanes of results as one picture."""

import io
import math
import os
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from ..media.framing import scaled
from ..runtime.arrays import Pixels
from ..runtime.progress import OnProgress, Progress
from ..search.ranking import Hit

_TILE, _GAP, MARGIN = 150, 10, 24
_CAPTION, _TITLE = 40, 30
_QUERY = 220
_MAX_COLUMNS = 10
_PAPER, _WELL, _TEXT, DIM = "#ffffff", "#eeeff2", "#1c1d21", "#63666f"
VIEW_COLOURS = ("#2f74e8", "#de3f7b", "#c98500", "#0c9c82", "#8a56e2", "#e2602c")
_BOX = "#ffd400"
_FONTS = ("DejaVuSans.ttf", "segoeui.ttf", "Helvetica.ttc")  # Pillow's own lacks most alphabets.


def draw_sheet(
    lanes: Mapping[str, Sequence[Hit]],
    thumbnails: Mapping[int, bytes],
    labels: Mapping[str, str],
    query: Pixels | None,
    progress: OnProgress,
) -> Image.Image:
    """The query and a key to the bars at the left; at the right, each lane under its title."""
    columns = min(_MAX_COLUMNS, max([1, *map(len, lanes.values())]))
    heights = [
        _TITLE + max(1, math.ceil(len(hits) / columns)) * (_TILE + _CAPTION)
        for hits in lanes.values()
    ]
    colours = {view: VIEW_COLOURS[n % len(VIEW_COLOURS)] for n, view in enumerate(labels)}
    left = 2 * MARGIN + _QUERY
    key_top = MARGIN if query is None else MARGIN + _TITLE + _QUERY + MARGIN
    height = max(MARGIN + sum(heights), key_top + _TITLE * (len(labels) + 1)) + _GAP
    sheet = Sheet(left + columns * (_TILE + _GAP) - _GAP + MARGIN, height)

    if query is not None:
        sheet.text(MARGIN, MARGIN, "Query", _QUERY, 18)
        sheet.picture(MARGIN, MARGIN + _TITLE, Image.fromarray(query), _QUERY)
    sheet.text(MARGIN, key_top, "Bars, left to right: how alike in", _QUERY, 13, DIM)
    for line, (view, label) in enumerate(labels.items(), 1):
        sheet.bar(MARGIN, key_top + 24 * line + 6, 24, 1, colours[view])
        sheet.text(MARGIN + 34, key_top + 24 * line, label, _QUERY - 34, 14)

    top, done, total = MARGIN, 0, sum(map(len, lanes.values()))
    for (title, hits), lane_height in zip(lanes.items(), heights, strict=True):
        sheet.text(left, top, title, sheet.image.width - left, 18)
        for place, hit in enumerate(hits):
            line, column = divmod(place, columns)
            x, y = left + column * (_TILE + _GAP), top + _TITLE + line * (_TILE + _CAPTION)
            sheet.hit(x, y, hit, thumbnails.get(hit.row), colours)
            progress(Progress("Exporting", done := done + 1, total))
        top += lane_height
    return sheet.image


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width, height), _PAPER)
        self._draw = ImageDraw.Draw(self.image)

    def hit(
        self, x: int, y: int, hit: Hit, thumbnail: bytes | None, colours: Mapping[str, str]
    ) -> None:
        picture = None
        with suppress(OSError):  # A missing or damaged thumbnail leaves an empty tile.
            picture = Image.open(io.BytesIO(thumbnail or b"")).convert("RGB")
        self.picture(x, y, picture, _TILE)
        if hit.box:
            scale = _TILE / max(hit.width, hit.height)
            left, top = x + (_TILE - hit.width * scale) / 2, y + (_TILE - hit.height * scale) / 2
            across, down, width, height = (scale * length for length in hit.box)
            box = left + across, top + down, left + across + width, top + down + height
            self._draw.rectangle(box, outline=_BOX, width=2)
        step = (_TILE + 3) // len(colours)
        for place, (view, colour) in enumerate(colours.items()):
            self.bar(x + place * step, y + _TILE + 4, step - 3, hit.closeness.get(view, 0), colour)
        moment = "" if hit.seconds is None else f"{hit.seconds:.0f} s, "
        self.text(x, y + _TILE + 13, moment + os.path.basename(hit.path), _TILE, 11, DIM)

    def picture(self, x: int, y: int, picture: Image.Image | None, side: int) -> None:
        self.image.paste(_WELL, (x, y, x + side, y + side))
        if picture is not None:
            fitted = picture.resize(scaled(picture.size, side / max(picture.size)))
            self.image.paste(
                fitted, (x + (side - fitted.width) // 2, y + (side - fitted.height) // 2)
            )

    def bar(self, x: int, y: int, width: int, share: float, colour: str) -> None:
        self.image.paste(_WELL, (x, y, x + width, y + 5))
        self.image.paste(colour, (x, y, x + round(width * share), y + 5))

    def text(self, x: int, y: int, text: str, width: int, size: int, colour: str = _TEXT) -> None:
        font = _font(size)
        line = "".join(c if c.isprintable() else "?" for c in unicodedata.normalize("NFC", text))
        kept = min(len(line), width // 3)
        shown = line[:kept]
        while kept and font.getlength(shown) > width:  # Names differ most at their two ends.
            kept -= 1
            shown = f"{line[: kept // 2]}…{line[len(line) - kept // 2 :]}"
        self._draw.text((x, y), shown, colour, font)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
