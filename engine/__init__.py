"""The engine: everything but the window.

These names are all that the window may use. docs/python.md describes those meant for scripts.
Each is loaded on first use, because workers import this package too and must start quickly.
"""

# mypy: implicit-reexport
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING

# The module of each name. After a colon comes its name in that module, where that differs.
_EXPORTS = {
    "Choices": "analysis.copies.choices",
    "Clearing": "analysis.copies.clearing",
    "Trash": "analysis.copies.clearing",
    "Trashed": "analysis.copies.clearing",
    "restore": "analysis.copies.clearing",
    "Copies": "analysis.copies.relation",
    "Copy": "analysis.copies.relation",
    "View": "encodings",
    "TEXT_COST": "encodings.text",
    "fit_picks": "evaluation.picks",
    "Suggestion": "evaluation.results",
    "Tuning": "evaluation.results",
    "suggest_weights": "evaluation.transfer",
    "tune": "evaluation.tuning",
    "contact_sheet": "export.files",
    "copy_files": "export.files",
    "write_csv": "export.files",
    "Control": "indexing.control",
    "Info": "library",
    "Library": "library",
    "PICTURE_SUFFIXES": "media.file_types",
    "VIDEO_SUFFIXES": "media.file_types",
    "Region": "media.file_types",
    "NO_TORCH": "networks.failures",
    "has_torch": "networks.failures",
    "BUILT_IN_PRESETS": "presets:BUILT_IN",
    "list_presets": "presets:presets",
    "delete_preset": "presets",
    "save_preset": "presets",
    "Ids": "runtime.arrays",
    "Pixels": "runtime.arrays",
    "data_folder": "runtime.disk",
    "default_library": "runtime.disk",
    "write_atomically": "runtime.disk",
    "Cancelled": "runtime.errors",
    "LibraryBusy": "runtime.errors",
    "WhyalikeError": "runtime.errors",
    "OnProgress": "runtime.progress",
    "Progress": "runtime.progress",
    "plain": "runtime.text",
    "open_demo": "samples.demo",
    "rescale": "search.fusion",
    "MOST_COLOURS": "search.query",
    "Example": "search.query",
    "Filter": "search.query",
    "Query": "search.query",
    "as_example": "search.query",
    "Preview": "search.query_worker",
    "Hit": "search.ranking",
    "Ranking": "search.ranking",
    "Item": "store.records",
    "Skipped": "store.records",
}

if TYPE_CHECKING:  # The same names for mypy, and for PyInstaller, which also follows these imports.
    from .analysis.copies.choices import Choices
    from .analysis.copies.clearing import Clearing, Trash, Trashed, restore
    from .analysis.copies.relation import Copies, Copy
    from .encodings import View
    from .encodings.text import TEXT_COST
    from .evaluation.picks import fit_picks
    from .evaluation.results import Suggestion, Tuning
    from .evaluation.transfer import suggest_weights
    from .evaluation.tuning import tune
    from .export.files import contact_sheet, copy_files, write_csv
    from .indexing.control import Control
    from .library import Info, Library
    from .media.file_types import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Region
    from .networks.failures import NO_TORCH, has_torch
    from .presets import BUILT_IN as BUILT_IN_PRESETS
    from .presets import delete_preset, save_preset
    from .presets import presets as list_presets
    from .runtime.arrays import Ids, Pixels
    from .runtime.disk import data_folder, default_library, write_atomically
    from .runtime.errors import Cancelled, LibraryBusy, WhyalikeError
    from .runtime.progress import OnProgress, Progress
    from .runtime.text import plain
    from .samples.demo import open_demo
    from .search.fusion import rescale
    from .search.query import MOST_COLOURS, Example, Filter, Query, as_example
    from .search.query_worker import Preview
    from .search.ranking import Hit, Ranking
    from .store.records import Item, Skipped
else:
    __all__ = list(_EXPORTS)

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, _, original = _EXPORTS[name].partition(":")
        return getattr(import_module(f".{module}", __name__), original or name)
