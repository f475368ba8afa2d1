"""The engine: everything but the window.

These names are all that the window may use. docs/python.md describes those meant for scripts.
Each is loaded on first use, because workers import this package too and must start quickly.
"""

# mypy: implicit-reexport
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING

_EXPORTS = {
    "analysis.copies.choices": "Choices",
    "analysis.copies.clearing": "Clearing Trash Trashed restore",
    "analysis.copies.relation": "Copies Copy",
    "analysis.why.asking": "explain",
    "analysis.why.explanation": "LEGENDS Explanation Overlay Overlays",
    "evaluation.picks": "fit_picks",
    "evaluation.results": "Suggestion Tuning",
    "evaluation.transfer": "suggest_weights",
    "evaluation.tuning": "tune",
    "export.files": "contact_sheet copy_files why_sheet write_csv",
    "indexing.run": "IndexReport",
    "lanes": "BUILT_IN_PRESETS DEEP_LANE Lane content_leads lift rescale",
    "library": "DeepCost Info Library",
    "media.file_types": "PICTURE_SUFFIXES VIDEO_SUFFIXES Region",
    "networks.devices": "Device best_device",
    "networks.failures": "NO_TORCH has_torch",
    "runtime.arrays": "Ids Pixels",
    "runtime.disk": "data_folder default_library write_atomically",
    "runtime.errors": "Cancelled LibraryBusy Paused WhyalikeError",
    "runtime.log": "log_file start_logging",
    "runtime.progress": "OnProgress Progress",
    "runtime.text": "plain",
    "samples.demo": "open_demo",
    "search.inside": "describe_inside",
    "search.query": "MOST_COLOURS Example Filter Query as_example",
    "search.query_worker": "Preview",
    "search.ranking": "Hit Ranking any_close",
    "search.verdicts": "verdict",
    "store.records": "Item Skipped",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:  # The same names for mypy, and for PyInstaller, which also follows these imports.
    from .analysis.copies.choices import Choices
    from .analysis.copies.clearing import Clearing, Trash, Trashed, restore
    from .analysis.copies.relation import Copies, Copy
    from .analysis.why.asking import explain
    from .analysis.why.explanation import LEGENDS, Explanation, Overlay, Overlays
    from .evaluation.picks import fit_picks
    from .evaluation.results import Suggestion, Tuning
    from .evaluation.transfer import suggest_weights
    from .evaluation.tuning import tune
    from .export.files import contact_sheet, copy_files, why_sheet, write_csv
    from .indexing.run import IndexReport
    from .lanes import BUILT_IN_PRESETS, DEEP_LANE, Lane, content_leads, lift, rescale
    from .library import DeepCost, Info, Library
    from .media.file_types import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Region
    from .networks.devices import Device, best_device
    from .networks.failures import NO_TORCH, has_torch
    from .runtime.arrays import Ids, Pixels
    from .runtime.disk import data_folder, default_library, write_atomically
    from .runtime.errors import Cancelled, LibraryBusy, Paused, WhyalikeError
    from .runtime.log import log_file, start_logging
    from .runtime.progress import OnProgress, Progress
    from .runtime.text import plain
    from .samples.demo import open_demo
    from .search.inside import describe_inside
    from .search.query import MOST_COLOURS, Example, Filter, Query, as_example
    from .search.query_worker import Preview
    from .search.ranking import Hit, Ranking, any_close
    from .search.verdicts import verdict
    from .store.records import Item, Skipped
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
