"""Readers of option values that several commands share."""

import argparse
import datetime
import re


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def date(text: str) -> datetime.date:
    """An ISO date; a year or a month alone means its first day."""
    try:
        padding = {4: "-01-01", 7: "-01"}.get(len(text), "")
        return datetime.date.fromisoformat(text + padding)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date like 2019-07-31") from None


def region(text: str) -> tuple[int, int, int, int]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not four whole numbers X,Y,W,H") from None
    return x, y, width, height


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form VIEW=FILE")
    return name, value


def view_source(text: str) -> tuple[str, str | None]:
    """NAME or NAME=SOURCE."""
    name, equals, source = text.partition("=")
    if not name or (equals and not source):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME or NAME=SOURCE")
    return name, source or None


def weights(text: str) -> dict[str, float]:
    parsed: dict[str, float] = {}
    for part in filter(str.strip, re.split("[,;]", text)):
        name, _, number = (word.strip() for word in part.partition("="))
        if name in parsed:
            raise argparse.ArgumentTypeError(f"{name} is given twice")
        try:
            parsed[name] = float(number)
        except ValueError:
            raise argparse.ArgumentTypeError(
                f"{part.strip()!r} is not of the form VIEW=NUMBER, as in rgb=0.6,colour=-0.4"
            ) from None
    return parsed
