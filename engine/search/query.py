"""What the user asks for."""

import datetime
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal

from ..media.file_types import Region
from ..runtime.arguments import check_path, expect, several, several_paths
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError

MOST_COLOURS = 5


@dataclass(frozen=True, slots=True)
class Example:
    """A picture to search by: a file or a file's bytes, a region of it, or a video's frame."""

    source: StrPath | bytes
    region: Region | None = None
    seconds: float | None = None
    file: int | None = None  # An offline item's, since another drive's file may lie at its path.

    def __post_init__(self) -> None:
        expect(self.source, str | bytes | os.PathLike, "A picture is a path or bytes")
        if self.region is not None:
            region = tuple(self.region) if isinstance(self.region, Iterable) else ()
            if len(region) != 4 or not all(isinstance(number, Integral) for number in region):
                raise WhyalikeError(f"A region is four whole numbers, not {self.region!r}.")
            object.__setattr__(self, "region", tuple(map(int, region)))
        expect(self.seconds, Real | None, "A moment is a number of seconds")
        expect(self.file, Integral | None, "A file's id is a whole number")
        if not math.isfinite(self.seconds or 0):
            raise WhyalikeError(f"There is no moment at {self.seconds} seconds.")

    @property
    def path(self) -> str | None:
        return None if isinstance(self.source, bytes) else os.fspath(self.source)


def as_example(example: Example | StrPath | bytes) -> Example:
    return example if isinstance(example, Example) else Example(example)


@dataclass(frozen=True)
class Query:
    """Pictures to be like and unlike, and what to ask of single views in their place."""

    like: Sequence[Example | StrPath] = ()
    unlike: Sequence[Example | StrPath] = ()
    for_view: Mapping[str, Example | StrPath] = field(default_factory=dict)
    palette: Sequence[str] = ()
    text: str | None = None
    inside: bool = False  # Look for the one picture, or its region, within pictures.

    def __post_init__(self) -> None:
        picture = str | bytes | os.PathLike | Example, "A picture is a path, bytes or an Example"
        for name in ("like", "unlike"):
            object.__setattr__(self, name, several(getattr(self, name), *picture))
        expect(self.for_view, Mapping, "`for_view` gives a picture for each view's name")
        several(self.for_view.values(), *picture)
        object.__setattr__(self, "palette", several(self.palette, str, "A colour is text"))
        expect(self.text, str | None, "Words are text")
        expect(self.inside, bool, "`inside` is True or False")

    def colours(self) -> list[tuple[int, int, int]]:
        if len(self.palette) > MOST_COLOURS:
            raise WhyalikeError(
                f"A palette holds at most {MOST_COLOURS} colours, not {len(self.palette)}."
            )
        return [_parse_colour(colour) for colour in self.palette]


def _parse_colour(text: str) -> tuple[int, int, int]:
    from PIL import ImageColor

    try:
        red, green, blue = ImageColor.getrgb(text.strip())[:3]
    except ValueError, AttributeError:
        raise WhyalikeError(f"{text!r} is not a colour: write it as #b02020, or name it.") from None
    return red, green, blue


@dataclass(frozen=True, slots=True)
class Filter:
    """Which files may appear. A file's date is its capture date, or else when it was modified."""

    folder: StrPath | None = None  # With its sub-folders.
    after: datetime.date | None = None  # On or after.
    before: datetime.date | None = None  # Strictly before.
    kind: Literal["pictures", "videos"] | None = None
    not_folder: StrPath | None = None  # Without its sub-folders.
    not_files: Sequence[StrPath] = ()
    not_ids: Sequence[
        int
    ] = ()  # `Item.file`, for those that share their path with another drive's.

    def __post_init__(self) -> None:
        if self.kind not in (None, "pictures", "videos"):
            raise WhyalikeError(f"A filter's kind is 'pictures' or 'videos', not {self.kind!r}.")
        for day in (self.after, self.before):
            expect(day, datetime.date | None, "A filter's day is a datetime.date")
        object.__setattr__(self, "not_files", several_paths(self.not_files))
        object.__setattr__(self, "not_ids", several(self.not_ids, Integral, "An id is a number"))
        for folder in (self.folder, self.not_folder):
            if folder is not None:
                check_path(folder)


def check_filter(within: object) -> None:
    expect(within, Filter, "`within` is a Filter")


EVERYTHING = Filter()
