"""How slow work tells its caller where it stands, and how the caller stops it.

There is one way to stop or pause any work. It calls its `progress` function several times a
second, and that function may raise `Cancelled`, or wait.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Progress:
    task: str  # Such as "Indexing Trips".
    done: int = 0
    total: int | None = None  # None while unknown.
    unit: str = "files"  # "B" for bytes.
    warning: str = ""  # A sentence for the user, such as that the GPU has failed. It comes once.


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default for callers that show nothing."""
