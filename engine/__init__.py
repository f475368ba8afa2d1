"""The engine: everything but the window. docs/python.md describes these names."""

from .errors import LibraryBusy, WhyalikeError
from .library import Library
from .search.query import Example, Filter, Query
from .search.ranking import Hit, Ranking
from .store.records import Item

__all__ = [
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
