"""The ways in which copies of a picture come to differ. Each takes (image, random.Random)."""

import io

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps, ImageStat


def resized(image, rng):
    scale = max(rng.uniform(0.3, 0.8), 100 / max(image.size))
    size = round(image.width * scale), round(image.height * scale)
    return image.resize(size, rng.choice([Image.BILINEAR, Image.BICUBIC, Image.LANCZOS]))


def recompressed(image, rng):
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=rng.randint(20, 60))
    return Image.open(jpeg)


def toned(image, rng):
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(rng.uniform(0.8, 1.25))
    return image


def tinted(image, rng):
    gammas = [rng.uniform(0.8, 1.25) * rng.uniform(0.92, 1.08) for _ in "rgb"]
    gammas = [(gamma + sum(gammas) / 3) / 2 for gamma in gammas]
    return image.point([round(255 * (v / 255) ** gamma) for gamma in gammas for v in range(256)])


def filtered(image, rng):
    return image.filter(rng.choice([ImageFilter.UnsharpMask(), ImageFilter.GaussianBlur(1)]))


def cropped(image, rng):
    """Up to a tenth off each side."""
    return ImageOps.crop(image, tuple(round(n * rng.uniform(0, 0.1)) for n in image.size * 2))


def straightened(image, rng):
    turned = image.rotate(rng.uniform(-3, 3), Image.BICUBIC)
    return ImageOps.crop(turned, round(0.03 * max(image.size)))


def captioned(image, rng):
    image = image.copy()
    corner, anchor = rng.choice([((0.97, 0.97), "rd"), ((0.03, 0.03), "la"), ((0.5, 0.95), "md")])
    place = corner[0] * image.width, corner[1] * image.height
    text = {"font_size": min(image.size) / 12, "anchor": anchor, "stroke_width": 1}
    ImageDraw.Draw(image).text(place, "Summer 2019", "white", stroke_fill="black", **text)
    return image


def framed(image, rng):
    width = round(min(image.size) * rng.uniform(0.02, 0.06))
    return ImageOps.expand(image, width, rng.choice(["white", "black"]))


def shared(image, rng):
    """Several at once, as on the way to a web page."""
    for edit in (cropped, toned, resized, recompressed):
        image = edit(image, rng)
    return image


EDITS = (resized, recompressed, toned, tinted, filtered, cropped, straightened, captioned, framed)
EDITS += (shared,)


def enlarged(image, rng):
    scale = rng.uniform(1.2, 2.2)
    size = round(image.width * scale), round(image.height * scale)
    return image.resize(size, rng.choice([Image.BILINEAR, Image.BICUBIC, Image.LANCZOS]))


def enlarged_and_sharpened(image, rng):
    return enlarged(image, rng).filter(ImageFilter.UnsharpMask(2, rng.randint(40, 120)))


def cropped_and_enlarged(image, rng):
    return enlarged(cropped(image, rng), rng)


def grey(image, rng):
    return image.convert("L")


def watermarked(image, rng):
    """Small and see-through."""
    place = rng.uniform(0.1, 0.7) * image.width, rng.uniform(0.1, 0.9) * image.height
    size = max(10, image.width // 30)
    behind = image.convert("L").crop((*place, place[0] + 4 * size, place[1] + size))
    ink = 0 if ImageStat.Stat(behind).mean[0] > 128 else 255
    mark = Image.new("RGBA", image.size)
    ImageDraw.Draw(mark).text(place, "(c) Studio", (ink, ink, ink, 90), font_size=size)
    return Image.alpha_composite(image.convert("RGBA"), mark).convert("RGB")


def on_a_phone(image, rng):
    """A screenshot of a gallery that shows the picture."""
    width, height = rng.choice([(750, 1334), (1080, 2340), (828, 1792)])
    ground, ink = rng.choice([("black", "white"), ("white", "black")])
    screen = Image.new("RGB", (width, height), ground)
    shown = ImageOps.contain(image, (width, height * 3 // 4), Image.BICUBIC)
    screen.paste(shown, ((width - shown.width) // 2, (height - shown.height) // 2))
    draw, size = ImageDraw.Draw(screen), width // 24
    draw.text((size, size), "9:41", ink, font_size=size)
    draw.text((width // 2, 3 * size), "14 July 2019", ink, anchor="ma", font_size=size)
    for place, word in enumerate(["Share", "Edit", "Info", "Delete"]):
        draw.text((width * (place + 0.2) / 4, height - 3 * size), word, ink, font_size=size)
    return screen


# These have the more pixels or bytes, or differ in a few pixels alone.
DECEIVING_EDITS = (enlarged, enlarged_and_sharpened, cropped_and_enlarged, grey, watermarked)
DECEIVING_EDITS += (on_a_phone,)

# All that leave more than a lesser copy.
CHANGES = (*(edit for edit in EDITS if edit not in (resized, recompressed)), *DECEIVING_EDITS)
