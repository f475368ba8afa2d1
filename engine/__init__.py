"""The engine: everything but the window. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

from .runtime.errors import LibraryBusy, WhyalikeError

if TYPE_CHECKING:
    from .analysis.copies.relation import Copies, Copy
    from .library import Library
    from .search.query import Example, Filter, Query
    from .search.ranking import Hit, Ranking
    from .store.records import Item

__all__ = [
    "Copies",
    "Copy",
    "Example",
    "Filter",
    "Hit",
    "Item",
    "Library",
    "LibraryBusy",
    "Query",
    "Ranking",
    "WhyalikeError",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loaded on first use: workers import this package too, and should start quickly."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".library", __name__), name)
