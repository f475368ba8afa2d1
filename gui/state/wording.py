"""Numbers, times, files and filters in words."""

import datetime
import os
from collections.abc import Mapping

from whyalike.engine import Copy, Filter, Hit, Item, plain, verdict

ONE_DAY = datetime.timedelta(days=1)
SAME, ALIKE = "Same place or object", "Alike"
_LONGEST_NAME = 24


def file_name(path: str) -> str:
    return plain(os.path.basename(path) or path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def percent(fraction: float) -> str:
    return f"{round(fraction * 100)}%".replace("-", "−")


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def rough_time(seconds: float) -> str:
    if seconds < 60:
        return f"{max(round(seconds), 1)} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def file_size(size: int) -> str:
    if size < 1e6:
        return f"{size / 1e3:.0f} KB" if size >= 1e3 else f"{size} B"
    return f"{size / 1e6:.1f} MB" if size < 1e9 else f"{size / 1e9:.1f} GB"


def dimensions(item: Item) -> str:
    return f"{item.width} × {item.height}"


def facts_line(item: Item) -> str:
    facts = [dimensions(item), file_size(item.size)]
    if item.taken is not None:
        # Added to the epoch, as Windows refuses the timestamps of scans dated before 1970.
        taken = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=item.taken)
        facts.append(f"{taken:%Y-%m-%d %H:%M}")
    if item.seconds is not None:
        facts.append(f"video, at {clock(item.seconds)}")
    if isinstance(item, Hit) and item.votes is not None:
        facts.append(counted(item.votes, "vote"))
    if not item.online:
        facts.append("offline")
    return " · ".join(facts)


def describe(item: Item, labels: Mapping[str, str]) -> list[str]:
    """The lines of a tooltip, which screen readers get too. `labels` names the views."""
    lines = [file_name(item.path), plain(os.path.dirname(item.path)), facts_line(item)]
    if isinstance(item, Copy):
        lines.append(item.verdict)
        if item.kept:
            lines.append(f"Spare, since {plain(item.kept.path)} holds all that it does")
        elif item.why_kept:
            lines.append(f"Kept, since {item.why_kept}")
    if isinstance(item, Hit):
        lines += [SAME] * item.confirmed
        lines += [
            f"{label}: {verdict(item.closeness[view])} (distance {item.distances[view]:.2f})"
            for view, label in labels.items()
            if view in item.closeness
        ]
    return lines


def date_spans(
    today: datetime.date,
) -> dict[str, tuple[datetime.date | None, datetime.date | None]]:
    """The spans of time on offer by name, each as a filter's `after` and `before`."""
    new_year = today.replace(month=1, day=1)
    return {
        "Any time": (None, None),
        "Past 30 days": (today - 30 * ONE_DAY, None),
        "This year": (new_year, None),
        "Last year": (new_year.replace(year=today.year - 1), new_year),
    }


def folder_text(within: Filter, hides_own_folder: bool) -> str:
    parts = []
    if within.folder:
        name = file_name(os.fspath(within.folder))
        parts.append(name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…")
    if hides_own_folder:
        parts.append("not the query’s folder" if parts else "Not the query’s folder")
    return ", ".join(parts)


def date_text(within: Filter) -> str:
    first, last = within.after, within.before and within.before - ONE_DAY
    if first and last:
        return f"{first} to {last}"
    return f"From {first}" if first else f"Until {last}" if last else ""


def kind_text(within: Filter) -> str:
    return f"{within.kind.capitalize()} only" if within.kind else ""
