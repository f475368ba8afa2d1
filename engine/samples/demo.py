"""The sample collection and its library, kept apart from the user's own."""

from pathlib import Path

from ..library import Library
from ..runtime.disk import data_folder
from ..runtime.progress import OnProgress, Progress, ignore_progress
from . import DEMO_QUERY, write_samples

_EDITION = 2  # Raise it when the drawings change, since a sample that exists is not drawn again.


def open_demo(
    progress: OnProgress = ignore_progress, library: str | None = None
) -> tuple[Library, Path, Path]:
    """The library, the folder of samples to index into it, and a good picture to ask with."""
    home = data_folder() / f"samples-{_EDITION}"
    folder = home / "Samples"
    progress(Progress("Drawing the samples"))
    write_samples(folder)
    return Library.open(library or home / "Samples.whyalike"), folder, folder / DEMO_QUERY
