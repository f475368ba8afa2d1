"""When a video was recorded, by its own tags."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, tzinfo

from .timestamps import parse_moment, wall_clock, wall_clock_in

_LOCAL_TAGS = ("com.apple.quicktime.creationdate", "creationdate", "date", "date_recorded")
_OFFSET_TAG_ENDINGS = ("utc_offset", "time_zone", "timezone")
# AVCHD camcorders put their clock into each key frame: two entries of binary-coded decimals.
_CAMCORDER_CLOCK = re.compile(rb"MDPM.(?:.{5})*?\x18.(...)\x19(....)", re.DOTALL)
_CAMCORDER_BYTES = 4096


def date_in_video(tags: Mapping[str, str], first_packet: bytes) -> float | None:
    """From the best source that has one: a local time, a UTC time, a camcorder's clock, a day."""
    tags = {
        key.lower(): text.partition(";")[0] for key, text in tags.items()
    }  # Repeats are joined.
    local = [tags[key] for key in _LOCAL_TAGS if key in tags]
    times = [text for text in local if ":" in text]
    zone = _own_zone(tags)
    for text in (*times, tags.get("creation_time", ""), _camcorder_clock(first_packet), *local):
        if moment := parse_moment(text):
            # A Z says nothing of where the camera was. Any other offset, or none, is its own clock.
            is_utc = text.rstrip().endswith("Z")
            taken = wall_clock_in(zone, moment) if is_utc else wall_clock(moment)
            if taken is not None:
                return taken
    return None


def _own_zone(tags: Mapping[str, str]) -> tzinfo | None:
    for key, text in tags.items():
        if key.endswith(_OFFSET_TAG_ENDINGS):
            with suppress(ValueError):
                return datetime.strptime(text.strip(), "%z").tzinfo
    return None


def _camcorder_clock(packet: bytes) -> str:
    # H.264 writes a 3 after any two zeros, such as those of a full hour.
    clock = _CAMCORDER_CLOCK.search(packet[:_CAMCORDER_BYTES].replace(b"\0\0\3", b"\0\0"))
    if clock is None:
        return ""
    digits = (clock[1] + clock[2]).hex()
    return f"{digits[:8]}T{digits[8:]}"
