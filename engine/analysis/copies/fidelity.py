"""Whether one picture is another made smaller or more compressed, and nothing else.

Both questions here are answered by re-enactment. We resize and compress the supposed source as the
copy was, and so learn how much error those steps make at each place. Any more is a change.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...media.framing import Size
from ...media.pages import Page
from ...runtime.arrays import Floats, Pixels

_STRIP_ROWS = 512  # Bounds the memory. A multiple of JPEG's blocks, like the tile's side.
_TILE = 384
_CELL = 4  # Errors are averaged over squares of this side, about a small digit's stroke.

# For each scale at which errors are compared: the blur in pixels, the error in levels that is
# always allowed, and the share of the local contrast that another resampling filter may add.
_SCALES = ((0.8, 1.0, 0.12), (3.0, 0.8, 0.02))
_VIDEO_SCALES = ((1.0, 2.5, 0.35), (3.0, 1.8, 0.12))  # Its encoder cannot be re-enacted.
# Encoders keep colour at half the resolution, and each places those samples in its own way.
_COLOUR_SLIP = np.array([0, 1, 1], np.float32)  # Pixels.
_MOST_EXCESS = 2.1  # The worst cell's error, in units of the error that is expected there.
_MOST_EXCESS_IN_PRINT = 1.5  # A 3 differs from an 8 by a few pixels.
_MOST_VIDEO_EXCESS, _MOST_VIDEO_EXCESS_IN_PRINT = 4.2, 3  # A still screen is encoded cleanly.
_ONE_FRAME_NOISE = 1.7  # How much rougher an encoder leaves one frame than the mean of many.
_MOST_GENERATIONS = 1.6  # A picture that was compressed twice has this much more error all over.
_MOST_TONE_SHIFT, _MOST_VIDEO_TONE_SHIFT = 1.0, 3.0  # Levels.
_COLOUR_ROUNDING = (0, 0.5, 0.5)  # Levels. Some encoders round colour down.
_LEAST_DETAIL = 1.3  # What a source holds beyond its copy, in units of the source's own noise.
_LEAST_DETAIL_RESIZED = 1.5
_MOST_STEPS_APART = 0.42
_LEAST_GRAIN = 1.0  # Levels.
_ROUNDING = 0.4  # The noise of whole levels, which even a lossless file has.


def have_same_shape(first: Size, second: Size) -> bool:
    """Whether one size is the other scaled, give or take the rounding of a side."""
    (width, height), (large_width, large_height) = sorted((first, second))
    return abs(width * large_height - height * large_width) <= max(large_width, large_height)


class Reduction:
    """`copy`, beside `source` brought to its size."""

    def __init__(self, source: Page, copy: Page) -> None:
        source, copy = source.stored_like(copy), copy.stored_like(copy)
        self._source, self._copy = source, copy
        self._tile = _busiest_tile(copy.pixels)
        self._is_resized = source.size != copy.size
        self._reference = self._best_resizing() if self._is_resized else source.pixels

    def agrees(self, is_print: bool) -> bool:
        """Whether they differ nowhere, in light or colour, by more than compression explains."""
        excesses, shifts, misses = [], [], []
        scales = [(blur, floor, slack * self._is_resized) for blur, floor, slack in _SCALES]
        for top in range(0, len(self._reference), _STRIP_ROWS):
            rows = slice(top, top + _STRIP_ROWS)
            reference = self._reference[rows]
            planes = reference, self._copy.compress(reference), self._copy.pixels[rows]
            ideal, expected, actual = map(_light_and_colour, planes)
            excesses.append(_excess(ideal, expected, actual, scales))
            is_busy = _cells(np.abs(expected - ideal), 8)[..., 0] > 0.5
            misses.append(_cells(np.abs(expected - actual), 8)[..., 0][is_busy])
            shifts.append([_cells(each, 8).reshape(-1, 3) for each in (expected, actual)])
        if _is_repeated_but_for_a_spot(np.concatenate(misses)):
            return False
        wanted, found = (np.concatenate(each) for each in zip(*shifts, strict=True))
        is_even = _is_even(
            np.concatenate(excesses), _MOST_EXCESS_IN_PRINT if is_print else _MOST_EXCESS
        )
        return is_even and _tones_agree(wanted, found, _MOST_TONE_SHIFT)

    def source_holds_more(self) -> bool:
        """False where the supposed source may be the copy enlarged, or only saved again."""
        # A picture that was made from the copy carries the copy's own compression marks, even
        # when it was sharpened. Then the two differ by less than that compression would cause.
        error, marks = self._reducing_errors
        if error < 0.7 * marks or self._source_has_added_grain():
            return False
        unexplained, noise, slack = self._enlarging_errors
        least = _LEAST_DETAIL_RESIZED if self._is_resized else _LEAST_DETAIL
        if unexplained > max(0.99 * error, least * np.linalg.norm([noise, slack, _ROUNDING])):
            return True
        # A soft source has no fine detail to show. But re-enacting may give the very copy, or the
        # source may be too clean to have hidden the copy's marks under its own.
        is_clean = max(noise, slack) < 0.6 * marks and 0.9 * marks < error < 1.3 * marks
        is_clean &= unexplained > max(0.7 * error, 1.3 * np.hypot(noise, slack))
        return self._is_resized and (self.repeat_error() < max(0.4 * error, 0.05) or is_clean)

    def is_beyond_doubt(self) -> bool:
        """Whether no enlarging, even with added grain, could have made the source.

        Either re-enacting gives the very copy, or the source is free of grain, or its extra detail
        is ample and gathers in some places. Grain lies evenly.
        """
        if self.repeat_error() < max(0.4 * self._reducing_errors[0], 0.05):
            return True
        unexplained, noise, slack = self._enlarging_errors
        source, enlarged, _ = self._enlargement
        extra = _grey(source) - _grey(enlarged)
        calm, busy = np.quantile(_cells(extra**2, 12), [0.2, 0.9])
        finest = np.median(_cells(np.square(extra - cv2.GaussianBlur(extra, (0, 0), 1)), 12))
        is_much_larger = self._source.size[0] > 1.15 * self._copy.size[0]
        is_ample = unexplained > 2 * np.linalg.norm([noise, slack, _ROUNDING])
        return bool((is_much_larger and finest < _LEAST_GRAIN**2) or (is_ample and busy > 6 * calm))

    def source_is_enlarged(self) -> bool:
        """Whether the evidence is for the opposite story, and not merely lacking."""
        error, marks = self._reducing_errors
        unexplained, noise, slack = self._enlarging_errors
        source, copy = (_fine_detail(p[self._tile]) for p in (self._reference, self._copy.pixels))
        is_explained = unexplained < 1.15 * np.hypot(noise, slack)
        return bool(error < 0.7 * marks or is_explained or source < 0.75 * copy)

    def repeat_error(self) -> float:
        """How far the re-enactment ends from the copy. The same program repeats itself exactly."""
        repeated = self._copy.compress(self._reference[self._tile])
        return _distance(repeated, self._copy.pixels[self._tile])

    def _source_has_added_grain(self) -> bool:
        """Grain passes for detail. But a copy keeps its source's coarser grain, and lacks this.

        JPEG rounds each of a block's waves to a step, so a true source lies a quarter step away
        on average. The waves with the finest steps show anything more.
        """
        reference, copy = self._reference[self._tile], self._copy.pixels[self._tile]
        if not self._copy.is_jpeg or min(copy.shape[:2]) < 32 or self.repeat_error() < 0.05:
            return False
        ours, theirs = map(_waves, (_filtered(reference, _fit_filter(reference, copy)), copy))
        steps = np.broadcast_to(self._copy.jpeg_options["qtables"][0], theirs.shape)
        is_clipped = _blocks(np.isin(copy, (0, 255)).sum(axis=2)).sum(axis=(1, 2)) > 0
        is_kept = (np.abs(theirs) > 0.7 * steps) & ~is_clipped[:, None]
        is_kept &= steps <= np.quantile(steps[is_kept], 0.25) if is_kept.any() else False
        misses = np.abs(ours - theirs)[is_kept] / np.hypot(steps[is_kept], 1.2)
        return len(misses) > 30 and bool(misses.clip(max=1.5).mean() > _MOST_STEPS_APART)

    @cached_property
    def _reducing_errors(self) -> tuple[float, float]:
        """The error that no filter removes, and what the copy's compression would account for."""
        reference, copy = self._reference[self._tile], self._copy.pixels[self._tile]
        moved = _off_the_grid(reference)
        marks = _unfiltered_error(moved, self._copy.compress(moved)) if self._copy.is_jpeg else 0
        return _unfiltered_error(reference, copy), marks

    @cached_property
    def _enlarging_errors(self) -> tuple[float, float, float]:
        """What the opposite story leaves, and what compressing and resampling would account for."""
        source, enlarged, slack = self._enlargement
        return _distance(source, enlarged), _noise(self._source, enlarged), slack

    @cached_property
    def _enlargement(self) -> tuple[Pixels, Pixels, float]:
        """Re-enacts the opposite story, in which the source was made from the copy.

        Gives a part of the source, the same part as made from the copy, and resampling's error.
        """
        scale = np.divide(self._source.size, self._copy.size)
        tile = rows, columns = _busiest_tile(
            self._copy.pixels, int(np.clip(2 * _TILE / scale[0], 32, _TILE))
        )
        corners = np.array([[columns.start, rows.start], [columns.stop, rows.stop]]) * scale
        (left, top), (right, bottom) = corners.astype(int).tolist()
        source = self._source.pixels[top:bottom, left:right]
        enlarged, slack = self._copy.pixels[top:bottom, left:right], 0.0
        if self._is_resized:
            copy = self._copy.pixels[tile]
            sharpened = _filtered(copy, _fit_filter(copy, self._reference[tile]))
            box = np.reshape([left, top, right, bottom], (2, 2)) / scale - corners[0] / scale
            box = box.clip(0, copy.shape[1::-1])
            tries = (
                np.asarray(Image.fromarray(small).resize(source.shape[1::-1], way, tuple(box.flat)))
                for small in (copy, sharpened)
                for way in _FILTERS
            )
            enlarged = min(tries, key=partial(_distance, source))
            enlarged = _filtered(enlarged, _fit_filter(enlarged, source))
            slack = 0.18 * _fine_detail(copy)
        return source, enlarged, slack

    def _best_resizing(self) -> Pixels:
        copy = self._copy.pixels[self._tile]
        best, least = self._copy.pixels, np.inf
        for resize in _resizers():
            resized = resize(self._source.pixels, self._copy.size)
            error = _distance(self._copy.compress(resized[self._tile]), copy)
            if error < least:
                best, least = resized, error
            if error < 0.3 * _distance(resized[self._tile], copy) + 0.01:
                return resized  # It was made in just this way.
        best = _registered(self._source.pixels, best, self._copy.pixels)
        kernel = _fit_filter(best[self._tile], copy)
        # The filter stands for another program's resampling. It may not hide a blur or a shift.
        change = np.abs(np.fft.fft2(np.fft.ifftshift(np.pad(kernel, (2, 1)))) - 1)
        return _filtered(best, kernel) if max(change[0, 1], change[1, 0]) < 0.2 else best


_FILTERS = (
    Image.Resampling.LANCZOS,
    Image.Resampling.BICUBIC,
    Image.Resampling.BILINEAR,
    Image.Resampling.NEAREST,
)


def _resizers() -> Iterator[Callable[[Pixels, Size], Pixels]]:
    """The ways in which programs shrink a picture. OpenCV's quick ones skip pixels."""

    def with_pillow(method: Image.Resampling, pixels: Pixels, size: Size) -> Pixels:
        return np.asarray(Image.fromarray(pixels).resize(size, method))

    def with_opencv(method: int, pixels: Pixels, size: Size) -> Pixels:
        return np.asarray(cv2.resize(pixels, size, interpolation=method))

    def in_linear_light(pixels: Pixels, size: Size) -> Pixels:
        light = cv2.LUT(pixels, (np.linspace(0, 1, 256) ** 2.2 * 65535).astype(np.uint16))
        small = cv2.resize(light, size, interpolation=cv2.INTER_AREA) / np.float32(65535)
        return np.asarray(np.rint(255 * small ** (1 / 2.2)), np.uint8)

    yield from (partial(with_pillow, method) for method in _FILTERS)
    yield partial(with_pillow, Image.Resampling.HAMMING)
    for method in (cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC):
        yield partial(with_opencv, method)
    yield in_linear_light


def _registered(source: Pixels, resized: Pixels, copy: Pixels) -> Pixels:
    """`source` resized once more, where the copy's edges lie a fraction of a pixel off.

    A program that scales both sides by one factor rounds away a part of the last row or column.
    """
    height, width = copy.shape[:2]
    if min(height, width) < 16:
        return resized
    ours, theirs = (cv2.GaussianBlur(_grey(pixels), (0, 0), 1) for pixels in (resized, copy))
    step = 1 + max(height, width) // 300
    down, across = (slope[::step, ::step] for slope in np.gradient(ours))
    y, x = np.mgrid[0:height:step, 0:width:step] / np.reshape([height, width], (2, 1, 1))
    slopes = np.reshape([across * (1 - x), down * (1 - y), across * x, down * y], (4, -1))
    wanted = (theirs - ours)[::step, ::step].ravel()
    moves = np.linalg.solve(slopes @ slopes.T + np.eye(4), slopes @ wanted)  # Of the box's sides.
    if not 0.04 < np.abs(moves).max() < 1.2:
        return resized
    scale = np.tile(np.divide(source.shape[1::-1], (width, height)), 2)
    rim = int(2 * scale.max()) + 1
    padded = Image.fromarray(cv2.copyMakeBorder(source, rim, rim, rim, rim, cv2.BORDER_REPLICATE))
    box = rim + (moves + np.array([0, 0, width, height])) * scale
    return np.asarray(padded.resize((width, height), Image.Resampling.LANCZOS, tuple(box)))


def frames_agree(source: Pixels, copy: Pixels, is_print: bool, are_means: bool = False) -> bool:
    """As `Reduction.agrees`, for two frames of one size, or the means of two runs of frames."""
    ideal, actual = map(_light_and_colour, (source, copy))
    wanted, found = (_cells(each, 16).reshape(-1, 3) for each in (ideal, actual))
    noise = 1 if are_means else _ONE_FRAME_NOISE
    most = _MOST_VIDEO_EXCESS_IN_PRINT if is_print else _MOST_VIDEO_EXCESS * noise
    is_even = _is_even(_excess(ideal, ideal, actual, _VIDEO_SCALES), most)
    return is_even and _tones_agree(wanted, found, _MOST_VIDEO_TONE_SHIFT * noise)


def _is_repeated_but_for_a_spot(misses: Floats) -> bool:
    """`misses` says how far each busy block of the re-enactment is from the copy's, in levels.

    Where nearly all blocks come out exactly, one that does not has changed, however slightly.
    """
    missed = np.count_nonzero(misses > 0.3)
    return bool(0 < missed <= min(12, 0.02 * len(misses)) and misses.max() > 1.5)


def _is_even(excess: Floats, most: float) -> bool:
    """Whether no cell stands out."""
    return bool(excess.max() <= most * np.clip(np.quantile(excess, 0.9), 1, _MOST_GENERATIONS))


def _excess(
    ideal: Floats, expected: Floats, actual: Floats, scales: Sequence[tuple[float, float, float]]
) -> Floats:
    """For each cell: its error over the expected error, in the worst plane and at the worst scale.

    The arguments are (height, width, 3): the source, the source compressed, and the copy.
    """
    around = np.ones((5, 5), np.uint8)  # Another encoder puts its errors in the next block too.
    contrast = cv2.dilate(_cells((ideal - cv2.GaussianBlur(ideal, (0, 0), 1)) ** 2), around[:3, :3])
    slopes = cv2.morphologyEx(_cells(ideal), cv2.MORPH_GRADIENT, around[:3, :3]) / (2 * _CELL)
    excesses = []
    for blur, floor, slack in scales:
        found, usual = (
            _cells(np.square(cv2.GaussianBlur(each - ideal, (0, 0), blur), dtype=np.float32))
            for each in (actual, expected)
        )
        allowed = cv2.dilate(usual, around) + floor**2 + slack**2 * contrast
        allowed += _COLOUR_SLIP**2 * (slopes**2 + contrast / blur**2)
        excesses.append((found / allowed).max(axis=2))
    return np.asarray(np.sqrt(np.maximum(*excesses)))


def _tones_agree(expected: Floats, actual: Floats, most_shift: float) -> bool:
    """Over (cells, 3). A slight change of brightness, contrast or saturation shows in the mean."""
    for wanted, found, rounding in zip(expected.T, actual.T, _COLOUR_ROUNDING, strict=True):
        order = np.argsort(wanted)
        for part in np.array_split((found - wanted)[order], min(6, len(order))):
            if abs(part.mean()) > most_shift + rounding + 3 * part.std() / np.sqrt(len(part)):
                return False
    return True


def _fit_filter(pixels: Pixels, target: Pixels) -> Floats:
    """The 5 x 5 kernel that brings `pixels` nearest to `target`, and leaves flat areas alone."""
    kernel = np.zeros(25, np.float32)
    if min(pixels.shape[:2]) > 12:
        grey = _grey(pixels)
        step = 1 + max(grey.shape) // 150
        patches = np.lib.stride_tricks.sliding_window_view(grey, (5, 5))[::step, ::step]
        around = (patches - patches[..., 2:3, 2:3]).reshape(-1, 25).astype(float)
        wanted = (_grey(target) - grey)[2:-2:step, 2:-2:step].ravel()
        kernel[:] = np.linalg.solve(around.T @ around + len(around) * np.eye(25), around.T @ wanted)
    kernel[12] += 1 - kernel.sum()
    return kernel.reshape(5, 5)


def _filtered(pixels: Pixels, kernel: Floats) -> Pixels:
    return np.asarray(cv2.filter2D(pixels, -1, kernel, borderType=cv2.BORDER_REPLICATE))


def _busiest_tile(pixels: Pixels, side: int = _TILE) -> tuple[slice, slice]:
    """The rows and columns of the tile with the most detail, where re-enacting tells the most."""
    height, width = pixels.shape[:2]
    tiles = [
        (slice(top, min(top + side, height)), slice(left, min(left + side, width)))
        for top in range(0, height, side)
        for left in range(0, width, side)
    ]
    return max(
        tiles, key=lambda tile: np.abs(np.diff(pixels[tile][::8, :, 1].astype(np.int16))).sum()
    )


def _noise(page: Page, pixels: Pixels) -> float:
    """The error that compressing like `page` makes in these pixels, on a grid new to them."""
    moved = _off_the_grid(pixels)
    return _distance(page.compress(moved), moved)


def _waves(pixels: Pixels) -> Floats:
    """(blocks, 64): JPEG's cosine transform of the light in each whole block."""
    cosines = np.asarray(cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS))
    return np.asarray(cosines.T @ (_blocks(_grey(pixels)) - 128) @ cosines, np.float32).reshape(
        -1, 64
    )


def _blocks(plane: NDArray[Any]) -> NDArray[Any]:
    """(blocks, 8, 8)"""
    rows, columns = (length // 8 for length in plane.shape)
    whole = plane[: 8 * rows, : 8 * columns]
    return whole.reshape(rows, 8, columns, 8).swapaxes(1, 2).reshape(-1, 8, 8)


def _off_the_grid(pixels: Pixels) -> Pixels:
    return pixels[3:, 5:] if min(pixels.shape[:2]) > 8 else pixels


def _unfiltered_error(pixels: Pixels, target: Pixels) -> float:
    """The distance that is left after the best filter."""
    return _distance(_filtered(pixels, _fit_filter(pixels, target)), target)


def _fine_detail(pixels: Pixels) -> float:
    grey = _grey(pixels)
    return _rms(grey - cv2.GaussianBlur(grey, (0, 0), 1))


def _distance(first: Pixels, second: Pixels) -> float:
    return _rms(_grey(first) - _grey(second))


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values * values)))


def _grey(pixels: Pixels) -> Floats:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)


def _light_and_colour(pixels: Pixels) -> Floats:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb), np.float32)


def _cells(planes: Floats, side: int = _CELL) -> Floats:
    size = max(1, planes.shape[1] // side), max(1, planes.shape[0] // side)
    return np.asarray(cv2.resize(planes, size, interpolation=cv2.INTER_AREA), np.float32)
