"""What the user asks for."""

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal

from ..media.file_types import Region
from ..runtime.disk import StrPath
from ..runtime.errors import WhyalikeError

MOST_COLOURS = 5


@dataclass(frozen=True, slots=True)
class Example:
    """A picture to search by: a file or a file's bytes, a region of it, or a video's frame."""

    source: StrPath | bytes
    region: Region | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.source, str | bytes | os.PathLike):
            raise WhyalikeError(
                f"A picture is given as a path or as bytes, not as {self.source!r}."
            )
        if self.region is not None:
            region = tuple(self.region) if isinstance(self.region, Iterable) else ()
            if len(region) != 4 or not all(isinstance(number, Integral) for number in region):
                raise WhyalikeError(f"A region is four whole numbers, not {self.region!r}.")
            object.__setattr__(self, "region", tuple(map(int, region)))
        if not isinstance(self.seconds, Real | None):
            raise WhyalikeError(f"A moment is a number of seconds, not {self.seconds!r}.")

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

    def __post_init__(self) -> None:
        for name in ("like", "unlike", "palette"):
            value = getattr(self, name)
            single = isinstance(value, str | bytes | os.PathLike | Example)
            object.__setattr__(self, name, (value,) if single else tuple(value))
        if not isinstance(self.text, str | None):
            raise WhyalikeError(f"Words are given as text, not as {self.text!r}.")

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
    except (ValueError, AttributeError):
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

    def __post_init__(self) -> None:
        if self.kind not in (None, "pictures", "videos"):
            raise WhyalikeError(f"A filter's kind is 'pictures' or 'videos', not {self.kind!r}.")
        for name in ("after", "before"):
            if not isinstance(day := getattr(self, name), datetime.date | None):
                raise WhyalikeError(f"A filter's `{name}` is a datetime.date, not {day!r}.")
        is_single = isinstance(self.not_files, str | os.PathLike)
        object.__setattr__(
            self, "not_files", (self.not_files,) if is_single else tuple(self.not_files)
        )
        for path in (self.folder, self.not_folder, *self.not_files):
            if not isinstance(path, str | os.PathLike | None):
                raise WhyalikeError(f"A filter takes paths, and {path!r} is none.")


EVERYTHING = Filter()
