"""Pages and screens of which two with one seed differ in their amount alone."""

import random

from PIL import Image, ImageDraw

_WORDS = ["milk", "today", "school", "order", "number", "thanks", "paper", "delivery", "week"]


def _line(rng, count):
    return " ".join(rng.choices(_WORDS, k=count))


def invoice(amount, seed=0):
    rng, page = random.Random(seed), Image.new("RGB", (620, 877), "white")
    draw = ImageDraw.Draw(page)
    draw.rectangle((45, 45, 575, 110), "#224488")
    for top in range(150, 690, 26):
        draw.text((50, top), _line(rng, 7), "black", font_size=14)
    draw.text((460, 720), f"Total {amount}", "black", font_size=14)
    return page


def slide(amount, seed=0):
    """Light words on a gradient."""
    rng = random.Random(seed)
    shade = Image.linear_gradient("L").resize((960, 540))
    page = Image.composite(
        *(Image.new("RGB", shade.size, c) for c in ("#103060", "#602050")), shade
    )
    draw = ImageDraw.Draw(page)
    draw.text((60, 40), _line(rng, 3), "white", font_size=48)
    for top in range(160, 380, 55):
        draw.text((90, top), _line(rng, 5), "white", font_size=26)
    draw.text((90, 400), f"Growth: {amount}", "#ffd040", font_size=26)
    return page


def payment(amount, seed=0):
    rng, screen = random.Random(seed), Image.new("RGB", (414, 896), "#f4f6f8")
    draw = ImageDraw.Draw(screen)
    draw.ellipse((147, 120, 267, 240), "#20a060")
    draw.text((207, 300), f"${amount}", "#202020", anchor="mm", font_size=28)
    for top in range(380, 600, 44):
        draw.text((40, top), _line(rng, 3), "#707070", font_size=15)
    draw.rounded_rectangle((40, 780, 374, 836), 12, "#2060e0")
    return screen


DOCUMENTS = (invoice, slide, payment)
