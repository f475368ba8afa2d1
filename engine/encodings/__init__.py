"""Views: the ways to look at a picture, and the codes that they make of it."""

from .defaults import DEFAULT_VIEWS, DEFAULT_WEIGHTS
from .encoder import Encoder
from .registry import install_view, load_view
from .text import TEXT_COST
from .view import View

__all__ = [
    "DEFAULT_VIEWS",
    "DEFAULT_WEIGHTS",
    "TEXT_COST",
    "Encoder",
    "View",
    "install_view",
    "load_view",
]
