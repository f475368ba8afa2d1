"""The thesis's four inputs, and the resizing that fits a picture to a network.

OpenCV is imported on use, so that a process which only reads a library never pays for it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Floats, Pixels

Planes = NDArray[np.uint8]  # (height, width, channels)

_MOST_SQUASH = 2.25
_MOST_STRIPS = 8


def rgb(pixels: Pixels) -> Planes:
    return pixels


def crcb(pixels: Pixels) -> Planes:
    import cv2

    return np.ascontiguousarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., 1:], np.uint8)


def intensity(pixels: Pixels) -> Planes:
    import cv2

    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)[..., None]


def edges(pixels: Pixels) -> Planes:
    """Bright edges on black."""
    import cv2

    return np.asarray(cv2.convertScaleAbs(gradient(pixels), alpha=0.5), np.uint8)[..., None]


def gradient(pixels: Pixels) -> Floats:
    """(height, width): its magnitude, the largest of the colour channels."""
    import cv2

    across = cv2.Sobel(pixels, cv2.CV_32F, 1, 0)
    down = cv2.Sobel(pixels, cv2.CV_32F, 0, 1)
    red, green, blue = cv2.split(cv2.magnitude(across, down))
    return np.asarray(cv2.max(cv2.max(red, green), blue), np.float32)


INPUTS: dict[str, Callable[[Pixels], Planes]] = {
    "rgb": rgb,
    "crcb": crcb,
    "intensity": intensity,
    "edges": edges,
}


def as_picture(planes: Planes) -> Pixels:
    """Any input as something to look at. Chroma is shown at middle brightness."""
    import cv2

    if planes.shape[2] == 2:
        brightness = np.full_like(planes[..., :1], 128)
        return np.asarray(cv2.cvtColor(np.dstack([brightness, planes]), cv2.COLOR_YCrCb2RGB))
    return np.repeat(planes, 3 // planes.shape[2], axis=2)


def resized(planes: Planes, width: int, height: int) -> Planes:
    """The whole picture at this size, whatever its own proportions."""
    import cv2

    shrinks = width <= planes.shape[1] and height <= planes.shape[0]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    result = cv2.resize(planes, (width, height), interpolation=method)
    return np.asarray(result, np.uint8).reshape(height, width, -1)


def folded(planes: Planes, side: int) -> Planes:
    """The whole picture as a square. A very wide or tall one is cut up, like lines of text.

    So nothing in it is squashed by more than `_MOST_SQUASH`, and all of it is seen.
    """
    height, width = planes.shape[:2]
    strips = _strips((height, width))
    if strips == 1:
        return resized(planes, side, side)
    thickness = -(-side // strips)
    if width > height:
        square = np.vstack(np.hsplit(resized(planes, side * strips, thickness), strips))
    else:
        square = np.hstack(np.vsplit(resized(planes, thickness, side * strips), strips))
    return np.ascontiguousarray(square[:side, :side])


def unfolded(square: NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    """A map of a `folded` picture, laid out again as the picture of this height and width is."""
    strips, side = _strips(shape), len(square)
    if shape[0] > shape[1]:
        return unfolded(square.swapaxes(0, 1), shape[::-1]).swapaxes(0, 1)
    lines = max(1, round(side / strips))
    within = (np.arange(lines) + 0.5) / lines
    return np.hstack([square[((n + within) * side / strips).astype(int)] for n in range(strips)])


def _strips(shape: tuple[int, int]) -> int:
    return int(min(round((max(shape) / min(shape)) ** 0.5), _MOST_STRIPS))


def unsquashed(square: Planes, shape: tuple[int, ...]) -> Planes:
    """Margins for a square that was a very wide or tall picture, of this height and width."""
    side = len(square)
    down, across = (max(1, round(side * min(1, _MOST_SQUASH * n / max(shape)))) for n in shape)
    if down == across:
        return square
    result = np.full_like(square, round(square.mean()))
    top, left = (side - down) // 2, (side - across) // 2
    result[top : top + down, left : left + across] = resized(square, across, down)
    return result


def centre_crop(pixels: Planes, resize: int, side: int) -> Planes:
    """The middle `side` pixels square of the picture, its shorter side scaled to `resize`."""
    height, width = pixels.shape[:2]
    # Cutting first keeps a very thin picture from being enlarged to a huge one.
    kept = max(1, round(min(height, width) * side / resize))
    top, left = (height - kept) // 2, (width - kept) // 2
    return resized(pixels[top : top + kept, left : left + kept], side, side)
