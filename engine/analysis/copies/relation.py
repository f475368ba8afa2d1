"""The words in which copies are described."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...store.records import Item


class Relation(NamedTuple):
    """Of two files that show one picture."""

    change: str  # What made the one from the other, such as "smaller" or "cropped".
    first_is_source: bool | None = None  # None where the content cannot tell.
    # The other one adds nothing to the source's content. With no source, neither adds anything.
    adds_nothing: bool = False
    is_doubtful: bool = False  # The content alone cannot rule out that it went the other way.

    def swapped(self) -> Relation:
        known = self.first_is_source is not None
        return self._replace(first_is_source=not self.first_is_source) if known else self


IDENTICAL = Relation("identical", adds_nothing=True)
PACKED_AGAIN = Relation("packed again")  # The same video stream in another container.
RESIZED = "resized"  # They agree everywhere, but the larger one shows no more detail.

Kind = Literal["best", "identical", "lesser", "edit", "unchecked"]


@dataclass(slots=True)
class Copy(Item):
    """A file in a group of copies."""

    kind: Kind
    change: str  # For a lesser copy or an edit, such as "smaller" or "cropped".
    kept: Item | None  # The file that makes this one spare.
    why_kept: str  # Why an identical or lesser copy is not spare.

    @property
    def spare(self) -> bool:
        """Whether it can go with nothing lost."""
        return self.kept is not None

    @property
    def verdict(self) -> str:
        """In the words that the window and the terminal both show."""
        words = {
            "best": "Best copy",
            "identical": "Identical",
            "lesser": f"Lesser copy: {self.change}",
            "edit": f"Edit: {self.change}",
            "unchecked": "Not checked: one is offline",
        }
        return words[self.kind]


class Copies(list[list[Copy]]):
    """Groups of copies, each with its best first."""

    def __init__(self, groups: Sequence[list[Copy]] = (), limits: Sequence[str] = ()) -> None:
        super().__init__(groups)
        self.limits = list(limits)  # A sentence for each limit that the search reached.

    @property
    def spares(self) -> list[Copy]:
        return [copy for group in self for copy in group if copy.spare]
