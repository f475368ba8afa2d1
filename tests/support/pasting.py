"""A drawn logo, pasted small into pictures, and libraries that have region codes."""

from PIL import Image, ImageDraw, ImageFont

from whyalike.engine.indexing.lane_set import LaneSet


def logo(colour="#c01828", words="ORBO"):
    picture = Image.new("RGB", (300, 240), colour)
    pen = ImageDraw.Draw(picture)
    pen.ellipse((60, 15, 240, 160), outline="white", width=9)
    pen.polygon([(150, 35), (200, 125), (100, 125)], "#ffd020")
    pen.text((150, 200), words, "white", ImageFont.load_default(62), "mm", stroke_width=2)
    return picture


def paste(photo, thing, width, random):
    """Somewhere, at this width. Gives its box."""
    size = width, round(thing.height * width / thing.width)
    x, y = (int(random.integers(room - side)) for room, side in zip(photo.size, size, strict=True))
    photo.paste(thing.resize(size, Image.LANCZOS), (x, y))
    return x, y, *size


def overlap(first, second):
    """The share of two boxes' union that lies in both."""
    across, down = (
        max(0, min(first[n] + first[n + 2], second[n] + second[n + 2]) - max(first[n], second[n]))
        for n in (0, 1)
    )
    return across * down / (first[2] * first[3] + second[2] * second[3] - across * down)


def index_with_regions(library, *folders):
    """The deep pass without SigLIP 2, whose weights are a large download."""
    deep, LaneSet.deep = LaneSet.deep, lambda lanes: [one for one in [lanes.regions()] if one]
    try:
        library.index(*folders, deep=True)
    finally:
        LaneSet.deep = deep
    library._lanes.switch_deep_pass(False)  # Or the next `index` would download them.
