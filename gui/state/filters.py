"""The filters in words, and the spans of time on offer."""

import datetime
import os

from whyalike.engine import Filter

from .search import Search
from .wording import file_name

ONE_DAY = datetime.timedelta(days=1)
_LONGEST_NAME = 24


def spans(today: datetime.date) -> dict[str, tuple[datetime.date | None, datetime.date | None]]:
    """Each as a filter's `after` and `before`."""
    new_year = today.replace(month=1, day=1)
    return {
        "Any time": (None, None),
        "Past 30 days": (today - 30 * ONE_DAY, None),
        "This year": (new_year, None),
        "Last year": (new_year.replace(year=today.year - 1), new_year),
    }


def folder_text(search: Search) -> str:
    parts = []
    if search.filter.folder:
        name = file_name(os.fspath(search.filter.folder))
        parts.append(name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…")
    if search.hides_own_folder:
        parts.append("not the query’s folder" if parts else "Not the query’s folder")
    return ", ".join(parts)


def date_text(within: Filter) -> str:
    first, last = within.after, within.before and within.before - ONE_DAY
    if first and last:
        return f"{first} to {last}"
    return f"From {first}" if first else f"Until {last}" if last else ""


def kind_text(within: Filter) -> str:
    return f"{within.kind.capitalize()} only" if within.kind else ""
