"""The capture date in XMP, whether it lies in a picture or beside it."""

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
    if b"Date" not in data:  # Most packets hold none, and are not worth parsing.
        return None
    for root in _ROOTS:
        start = data.find(b"<" + root)
        end = data.find(closing := b"</" + root + b">", start) if start >= 0 else -1
        if end >= 0:
            return date_in_xmp(data[start : end + len(closing)])
    return None


def date_in_xmp(document: bytes) -> float | None:
    from defusedxml import ElementTree

    try:
        root = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError):  # Also entities and odd encodings.
        return None
    properties: dict[str, str] = {}
    for rdf in root.iter(f"{_RDF}RDF"):
        # Deeper descriptions are about other files, such as those that were pasted into this one.
        for description in rdf:
            properties |= description.attrib | {part.tag: part.text or "" for part in description}
    for name in _DATES:
        text = properties.get(name, "").strip()
        if re.fullmatch(r"\d{4}(-\d\d)?", text):  # A scan may be dated to a year or a month.
            text = f"{text}-01-01"[:10]
        if (moment := parse_moment(text)) and (taken := wall_clock(moment)) is not None:
            return taken
    return None
