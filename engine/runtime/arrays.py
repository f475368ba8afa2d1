"""Names for the arrays that pass between the engine's parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, 3), upright sRGB.
Floats = NDArray[np.floating[Any]]  # As a rule float32.
Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Codes = NDArray[Any]  # (count, width): uint8 packed bits, or floats.
