"""Reading XMP, whether it lies in a picture or beside it."""

import re

from .timestamps import parse_moment, wall_clock

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DATES = (
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/exif/1.0/}DateTimeDigitized",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
)
_ROOTS = (b"x:xmpmeta", b"x:xapmeta", b"rdf:RDF")


def date_in_embedded_xmp(data: bytes) -> float | None:
    """`data` holds a packet somewhere, with padding or other parts of the file around it."""
    # Most packets hold no date, and are not worth parsing.
    return date_in_xmp(embedded_packet(data)) if b"Date" in data else None


def embedded_packet(data: bytes) -> bytes:
    """The XML alone, or nothing."""
    for root in _ROOTS:
        start = data.find(b"<" + root)
        end = data.find(closing := b"</" + root + b">", start) if start >= 0 else -1
        if end >= 0:
            return data[start : end + len(closing)]
    return b""


def xmp_properties(document: bytes) -> list[tuple[str, str]] | None:
    """Each value with its property's name, and a list's items one by one. None if it is damaged."""
    from defusedxml import ElementTree

    try:
        root = ElementTree.fromstring(document)
    except ElementTree.ParseError, ValueError, LookupError:  # Also entities and odd encodings.
        return None
    properties: list[tuple[str, str]] = []
    for description in (child for rdf in root.iter(f"{_RDF}RDF") for child in rdf):
        properties += description.attrib.items()
        # Deeper descriptions may be about other files, so their values go under the outer name.
        for outer in description:
            for part in outer.iter():
                properties += [
                    (outer.tag, text) for text in (part.text or "", *part.attrib.values())
                ]
    return [(name, text.strip()) for name, text in properties if text.strip()]


def date_in_xmp(document: bytes) -> float | None:
    properties = dict(reversed(xmp_properties(document) or []))
    for name in _DATES:
        text = properties.get(name, "")
        if re.fullmatch(r"\d{4}(-\d\d)?", text):  # A scan may be dated to a year or a month.
            text = f"{text}-01-01"[:10]
        if (moment := parse_moment(text)) and (taken := wall_clock(moment)) is not None:
            return taken
    return None
