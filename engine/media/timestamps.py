"""Dates as wall-clock time read as if it were UTC, in seconds: what `Facts.taken` holds."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo

_NEVER_SET = (date(1, 1, 1), date(1904, 1, 1), date(1970, 1, 1))  # Where clocks count from.


def wall_clock(moment: datetime) -> float | None:
    """The time as it is written, whatever zone it names."""
    return None if moment.date() in _NEVER_SET else moment.replace(tzinfo=UTC).timestamp()


def wall_clock_in(zone: tzinfo | None, instant: datetime) -> float | None:
    """What a clock in `zone` showed at an instant given in UTC. None is this computer's zone."""
    if wall_clock(instant) is not None:
        with suppress(OverflowError, OSError, ValueError):  # The system knows only some years.
            return instant.astimezone(zone).replace(tzinfo=UTC).timestamp()
    return None


def local_wall_clock(unix_seconds: float) -> float | None:
    try:
        return wall_clock_in(None, datetime.fromtimestamp(unix_seconds, UTC))
    except OverflowError, OSError, ValueError:
        return None


def parse_moment(text: str) -> datetime | None:
    """ISO 8601, or EXIF's spelling of it, with colons or slashes in the day."""
    try:
        return datetime.fromisoformat(re.sub(r"^(\d{4})[:/](\d\d)[:/]", r"\1-\2-", text.strip()))
    except ValueError:
        return None
