"""The views that a new library has, and their weights."""

from .colour import COLOUR
from .edges import EDGES
from .intensity import INTENSITY
from .rgb import RGB

DEFAULTS = {"rgb": RGB, "colour": COLOUR, "intensity": INTENSITY, "edges": EDGES}
DEFAULT_VIEWS = tuple(DEFAULTS)
DEFAULT_WEIGHTS = {"rgb": 0.6, "colour": 0.12, "intensity": 0.25, "edges": 0.03}
