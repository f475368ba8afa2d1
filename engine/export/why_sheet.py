"""Draw each lane's evidence on two pictures as one picture."""

import textwrap

from PIL import Image, ImageDraw

from ..analysis.why.explanation import LEGENDS, Explanation, Overlay, Point
from ..encodings.built_in import newest
from ..media.framing import scaled
from ..runtime.arrays import Pixels
from .sheet import DIM, MARGIN, VIEW_COLOURS, Sheet

_SIDE, _GAP, _LINE = 260, 14, 18
_TOP = MARGIN + 76
_OUTLINE = "#ffffff"


def draw_why(why: Explanation) -> Image.Image:
    """The two pictures one above the other: first as they are, and then once for each lane."""
    heights = [_fitted(side.pixels).height for side in why.sides]
    tops = _TOP + 36, _TOP + 36 + heights[0] + _GAP + 8
    bottom = tops[1] + heights[1] + _GAP + 8
    sheet = Sheet(2 * MARGIN + 5 * (_SIDE + _GAP) - _GAP, bottom + 3 * _LINE + MARGIN)
    for line, text in enumerate(textwrap.wrap(why.sentence, 110)):
        sheet.text(MARGIN, MARGIN + 28 * line, text, sheet.image.width - 2 * MARGIN, 21)
    for side, top in zip(why.sides, tops, strict=True):
        _paste(sheet, _fitted(side.pixels), MARGIN, top)
    for place, (view, legend) in enumerate(LEGENDS.items()):
        left, likeness = MARGIN + (place + 1) * (_SIDE + _GAP), why.views[view]
        sheet.text(left, _TOP, f"{newest(view).label}: {likeness.verdict}", _SIDE, 15)
        sheet.bar(left, _TOP + 23, _SIDE, likeness.closeness, VIEW_COLOURS[place])
        for index, (side, overlay) in enumerate(zip(why.sides, why.overlays(view), strict=True)):
            picture = _covered(side.pixels, overlay, side.outline if view == "rgb" else [])
            _paste(sheet, picture, left, tops[index])
            if view == "colour":
                _palette(sheet, why, index, left, tops[index] + heights[index] + 3)
        for line, text in enumerate(textwrap.wrap(legend, 40)):
            sheet.text(left, bottom + _LINE * line, text, _SIDE, 12, DIM)
    return sheet.image


def _fitted(pixels: Pixels) -> Image.Image:
    picture = Image.fromarray(pixels)
    return picture.resize(scaled(picture.size, _SIDE / max(picture.size)))


def _covered(pixels: Pixels, overlay: Overlay, outline: list[Point]) -> Image.Image:
    picture = _fitted(pixels)
    cover = Image.fromarray(overlay).resize(picture.size, Image.Resampling.BILINEAR)
    picture.paste(cover, mask=cover)
    if outline:
        corners = [(x * (picture.width - 1), y * (picture.height - 1)) for x, y in outline]
        ImageDraw.Draw(picture).line([*corners, corners[0]], _OUTLINE, 3, "curve")
    return picture


def _paste(sheet: Sheet, picture: Image.Image, left: int, top: int) -> None:
    sheet.image.paste(picture, (left + (_SIDE - picture.width) // 2, top))


def _palette(sheet: Sheet, why: Explanation, side: int, left: int, top: int) -> None:
    start = 0.0
    for colour in why.colours:
        end = start + _SIDE * colour.shares[side]
        sheet.image.paste(colour.colour, (left + round(start), top, left + round(end), top + 14))
        start = end
