"""Fills a folder with prepared models, for a machine without the network or without torch."""

from collections.abc import Iterable
from pathlib import Path

from ..runtime.progress import OnProgress, ignore_progress
from .defaults import DEFAULT_VIEWS
from .registry import built_in
from .view import View


def supply_models(
    folder: Path,
    names: Iterable[str] = (),
    views: Iterable[View] = (),
    progress: OnProgress = ignore_progress,
) -> dict[Path, str]:
    """For the default views, the built-in `names` and `views`. Gives each file and its licence."""
    definitions = [built_in(name) for name in (*DEFAULT_VIEWS, *names)]
    definitions += [view.definition for view in views]
    folder.mkdir(parents=True, exist_ok=True)
    return {
        file.copy_to(folder, progress): definition.network.licence
        for definition in definitions
        if definition.network
        for file in definition.files
    }
