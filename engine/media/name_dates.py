"""The date in a file's name, as phones, messengers and screenshot tools write it."""

import os
import re
import time
from datetime import UTC, datetime

from .timestamps import local_wall_clock, wall_clock, wall_clock_in

_FIRST_YEAR = 1900
_FIRST_COMPACT_YEAR = 1990  # Eight digits in a row are more often a counter than an old date.
_FIRST_UNIX_SECONDS = 1_200_000_000  # Early 2008, before phones wrote such names.
_CLOCK_LEEWAY_S = 2 * 86_400

# Identifiers whose digits may spell a date by chance.
_IDENTIFIER = re.compile(
    r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}"  # A UUID.
    r"|(?<![0-9a-z])(?=\d*[a-f])[0-9a-f]{16,}(?![0-9a-z])"  # A hash.
    r"|(?<![0-9a-z])\d+_(?:\d{9,}_\d+|\d+_\d{9,})(?:_\d+)*_[a-z](?![0-9a-z])"  # Facebook.
    r"|^\d+_[0-9a-f]{10}(?:_[a-z])?$"  # Flickr.
)
_TIME = (
    r"(?:(?:[-_ t.,@]{1,3}|[ _]\D{1,8}[ _]|)"  # Also "at" in any language.
    r"(?P<before>오전|오후|上午|下午|午前|午後)? ?"
    r"(?:(?P<hour>\d\d?)(?P<mark>[-_.:h ])(?P<minute>\d\d)(?:(?:(?P=mark)|m)(?P<second>\d\d))?"
    r"|(?P<clock>\d{6})(?:\d{3})?)(?!\d)"
    r"(?:[\s_]?(?P<after>[ap])\.?m(?![a-z]))?)?"
)
_YEAR_FIRST = re.compile(
    r"(?<!\d)(?P<year>\d{4})(?P<gap>[-_. ]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d)"
    + _TIME
    + r"(?!\d)"
)
_YEAR_LAST = re.compile(
    r"(?<![\d.])(?P<day>\d\d?)(?P<gap>[-_.])(?P<month>\d\d?)(?P=gap)(?P<year>\d{4})(?!\d)" + _TIME
)
_UNIX_TIME = re.compile(
    r"(?:fb_img_|mmexport|wx_camera_|micromsg\.|line_movie_|img[-_]|vid[-_]|screenshot[-_]|^)"
    r"(?P<seconds>\d{10})(?P<milliseconds>\d{3})?(?![0-9a-z])",
)
_AFTERNOON = ("p", "오후", "下午", "午後")
_COUNTER_PREFIXES = ("dsc", "dscn", "dscf", "p", "x")


def date_in_name(name: str) -> float | None:
    """None where the name holds no date, or one that could be read in two ways."""
    stem, suffix = os.path.splitext(os.path.basename(name).lower())
    stem = _IDENTIFIER.sub("#", stem + suffix if suffix[1:2].isdigit() else stem)
    for pattern in (_YEAR_FIRST, _YEAR_LAST):
        start = 0
        while match := pattern.search(stem, start):
            if (taken := _date_of(match)) is not None:
                return taken
            start = match.start() + 1
    unix = _UNIX_TIME.match(stem)
    # Ten digits alone are as likely an item's number.
    if unix and (unix["milliseconds"] or unix.start("seconds")):
        seconds = int(unix["seconds"])
        if _FIRST_UNIX_SECONDS < seconds < time.time() + _CLOCK_LEEWAY_S:
            return local_wall_clock(seconds)
    return None


def _date_of(match: re.Match[str]) -> float | None:
    year, month, day = int(match["year"]), int(match["month"]), int(match["day"])
    before = match.string[: match.start()]
    if match.re is _YEAR_LAST and not before.endswith("@"):  # Telegram puts the day first.
        if month > 12:
            month, day = day, month
        elif day <= 12 and day != month:
            return None
    if year < (_FIRST_YEAR if match["gap"] else _FIRST_COMPACT_YEAR):
        return None
    try:
        moment = datetime(year, month, day, tzinfo=UTC)
    except ValueError:
        return None
    if moment.timestamp() > time.time() + _CLOCK_LEEWAY_S:
        return None
    clock = _time_of_day(match)
    if clock is None:
        return wall_clock(moment) if match["gap"] or _stands_alone(match) else None
    moment = moment.replace(hour=clock[0], minute=clock[1], second=clock[2])
    is_utc = before.endswith("pxl_")  # Google's Pixel phones name their files in UTC.
    return wall_clock_in(None, moment) if is_utc else wall_clock(moment)


def _time_of_day(match: re.Match[str]) -> tuple[int, int, int] | None:
    if digits := match["clock"]:
        hour, minute, second = int(digits[:2]), int(digits[2:4]), int(digits[4:])
    elif match["hour"]:
        hour, minute, second = int(match["hour"]), int(match["minute"]), int(match["second"] or 0)
    else:
        return None
    if (half := match["before"] or match["after"]) and hour <= 12:
        hour = hour % 12 + 12 * (half in _AFTERNOON)
    return (hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def _stands_alone(match: re.Match[str]) -> bool:
    """Whether eight digits are a word of their own, rather than part of a counter or a code."""
    after = match.string[match.end("day") :][:1]
    letters = re.split(r"[^0-9a-z]", match.string[: match.start()])[-1]
    is_word = not re.search(r"\d|^[a-f]+$", letters) and letters not in _COUNTER_PREFIXES
    return is_word and not (after.isascii() and after.isalnum())
