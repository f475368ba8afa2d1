"""Drawn patterns of known families, spoilt as a photograph would spoil them.

They teach the edge view which differences are the pattern, and which are colour, light, folds or
surroundings.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

SIDE = 384
Inks = NDArray[np.uint8]  # (SIDE, SIDE): which of the colours each pixel has; 0 is the ground.
INKS = 5


def _axes(rng: Generator, period: float) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Pixel coordinates in periods, from a random origin."""
    steps = np.arange(SIDE, dtype=np.float32) / period
    return np.meshgrid(steps + rng.random(), steps + rng.random())


def _bands(rng: Generator, position: NDArray[np.floating]) -> Inks:
    """A repeating run of bands: mostly two, sometimes several of uneven width."""
    count = 2 if rng.random() < 0.6 else rng.integers(3, 7)
    widths = rng.uniform(0.2, 1, count)
    inks = np.where(np.arange(count) % 2, rng.integers(1, INKS, count), 0).astype(np.uint8)
    run = np.repeat(inks, np.ceil(widths * 40).astype(int))
    bands: Inks = run[(position / (count / 2) % 1 * (len(run) - 1)).astype(int)]
    return bands


def _lattice(rng: Generator, period: float, jitter: float) -> NDArray[np.float64]:
    count = int(SIDE / period) + 2
    x, y = np.meshgrid(np.arange(count, dtype=float), np.arange(count, dtype=float))
    x += y % 2 * rng.choice([0, 0.5, 0.5])
    points: NDArray[np.float64] = np.stack([x.ravel(), y.ravel()], 1)
    return (points + rng.uniform(-jitter, jitter, (count**2, 2))) * period


def _noise(rng: Generator, grain: float, stretch: float = 1) -> NDArray[np.float32]:
    cells = (max(2, int(SIDE / grain)), max(2, int(SIDE / grain / stretch)))
    coarse = rng.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32)


def _blank() -> Inks:
    return np.zeros((SIDE, SIDE), np.uint8)


def _fill(
    inks: Inks, centre: NDArray[np.floating], radii: NDArray[np.floating], turn: float, ink: int
) -> None:
    """Fill the outline that has these radii at even angles."""
    angles = turn + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    outline = centre + radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], 1)
    cv2.fillPoly(inks, [(outline * 16).astype(np.int32)], int(ink), shift=4)


def plain(rng: Generator, period: float) -> Inks:
    return _blank()


def stripes(rng: Generator, period: float) -> Inks:
    return _bands(rng, _axes(rng, period)[1])


def checks(rng: Generator, period: float) -> Inks:
    x, y = _axes(rng, period * 1.3)
    both = _bands(rng, np.stack([x, y]))
    across, down = both > 0
    weaves = [across ^ down, across.astype(np.uint8) + down, both.sum(0) % INKS, both.max(0)]
    return np.asarray(weaves[rng.integers(4)], np.uint8)


def grid(rng: Generator, period: float) -> Inks:
    x, y = _axes(rng, period * 1.3)
    line = rng.uniform(0.08, 0.25)
    length = 1
    if rng.random() < 0.4:  # Bricks.
        x, length = x + np.floor(y), 2
    return ((x % length < line) | (y % 1 < line)).astype(np.uint8)


def dots(rng: Generator, period: float) -> Inks:
    inks, radius = _blank(), period * rng.uniform(0.1, 0.36)
    for x, y in _lattice(rng, period, float(rng.choice([0, 0, 0.15]))) * 16:
        cv2.circle(inks, (int(x), int(y)), int(radius * 16), 1, -1, shift=4)
    return inks


def zigzags(rng: Generator, period: float) -> Inks:
    x, y = _axes(rng, period)
    length = rng.uniform(1, 3)
    return _bands(rng, y + np.abs(x / length % 1 - 0.5) * length * rng.uniform(0.6, 1.6))


def waves(rng: Generator, period: float) -> Inks:
    x, y = _axes(rng, period)
    if rng.random() < 0.5:
        return _bands(rng, y + _noise(rng, period * 3) * 0.8)
    return _bands(rng, y + np.sin(x * rng.uniform(1.5, 3.5)) * rng.uniform(0.3, 0.6))


def tiles(rng: Generator, period: float) -> Inks:
    x, y = _axes(rng, period * 1.5)
    u, v = np.abs(x % 1 - 0.5), np.abs(y % 1 - 0.5)
    if rng.random() < 0.4:
        triangle = np.floor(y) * 7 + np.floor(x + y / 2) * 3 + np.floor(x - y / 2) * 5
        inks = rng.integers(0, INKS, 64)
        return np.asarray(inks[triangle.astype(int) % rng.choice([2, 64])], np.uint8)
    rings = [u + v, np.maximum(u, v), np.hypot(u, v)][rng.integers(3)]
    return _bands(rng, rings * rng.uniform(1.5, 4))


def blotches(rng: Generator, period: float) -> Inks:
    if rng.random() < 0.4:
        return (_noise(rng, period / 3, rng.uniform(1, 2)) > rng.uniform(0.1, 0.7)).astype(np.uint8)
    inks, ringed = _blank(), rng.random() < 0.7
    for centre in _lattice(rng, period, 0.25):
        radii = period * rng.uniform(0.25, 0.45) * rng.uniform(0.6, 1.25, 8)
        _fill(inks, centre, radii, rng.uniform(0, 7), 1)
        if ringed:
            _fill(inks, centre + rng.normal(0, period * 0.1, 2), radii * 0.6, rng.uniform(0, 7), 2)
    return inks


def flowers(rng: Generator, period: float) -> Inks:
    inks, period = _blank(), period * 2
    angles, size = np.linspace(0, np.pi, 40, endpoint=False), period * rng.uniform(0.25, 0.5)
    for centre in _lattice(rng, period, 0.35):
        for _ in range(rng.integers(1, 5)):
            leaf = size * 0.6 / (1 + 2 * np.abs(np.sin(angles * 2)))
            _fill(inks, centre + rng.normal(0, size * 0.9, 2), leaf, rng.uniform(0, 7), 4)
        petals = (
            size * rng.uniform(0.5, 1.2) * (0.5 + 0.5 * np.abs(np.sin(angles * rng.integers(5, 9))))
        )
        for scale in (1, 0.6, 0.25):
            _fill(
                inks,
                centre,
                petals * scale * rng.uniform(0.85, 1.15, 40),
                rng.uniform(0, 7),
                int(rng.integers(1, 4)),
            )
    return inks


def motifs(rng: Generator, period: float) -> Inks:
    inks, period = _blank(), period * 1.5
    radii, spin = period * rng.uniform(0.08, 0.45, rng.integers(5, 14)), rng.choice([0, 7])
    for centre in _lattice(rng, period, float(rng.choice([0, 0.2]))):
        _fill(inks, centre, radii, rng.uniform(0, spin), 1)
    return inks


def borders(rng: Generator, period: float) -> Inks:
    """Rows of different ornaments, as on a woven rug."""
    ornaments = [zigzags, tiles, tiles, motifs, stripes]
    rows = [
        ornaments[rng.choice(len(ornaments))](rng, period * rng.uniform(0.5, 1)) for _ in range(3)
    ]
    y = _axes(rng, period * rng.uniform(1, 2.5))[1]
    return np.where(y % 1 < 0.15, 1, np.choose(y.astype(int) % 3, rows)).astype(np.uint8)


def streaks(rng: Generator, period: float) -> Inks:
    return np.clip(_noise(rng, period / 4, rng.uniform(4, 12)) * 1.3 + 1, 0, INKS - 1).astype(
        np.uint8
    )


def patches(rng: Generator, period: float) -> Inks:
    field = _noise(rng, period * 2) + 0.4 * _noise(rng, period / 2)
    return np.clip(field * 1.3 + 2, 0, INKS - 1).astype(np.uint8)


FAMILIES: Sequence[Callable[[Generator, float], Inks]] = (
    plain, stripes, checks, grid, dots, zigzags, waves,
    tiles, blotches, flowers, motifs, borders, streaks, patches,
)  # fmt: skip


def draw(rng: Generator, family: int) -> Inks:
    return FAMILIES[family](rng, float(np.exp(rng.uniform(np.log(9), np.log(56)))))


def photograph(
    rng: Generator, inks: Inks, photos: Sequence[NDArray[np.uint8]]
) -> NDArray[np.uint8]:
    """The pattern in random colours, turned, folded and shaded, mostly with a photo around it."""
    colours = rng.uniform(0, 255, (INKS, 1)) * 0.7 + rng.uniform(0, 255, (INKS, 3)) * 0.3
    colours[1] = (colours[0] + rng.uniform(70, 185)) % 255
    cloth = cv2.GaussianBlur(colours.astype(np.float32)[inks], (0, 0), rng.uniform(0.5, 1.3))

    turn = rng.choice([0, 0, np.pi / 2, rng.uniform(0, np.pi)]) + rng.normal(0, 0.1)
    y, x = np.mgrid[:SIDE, :SIDE].astype(np.float32) - SIDE / 2
    x, y = x * rng.uniform(0.7, 1.2), y * rng.uniform(0.7, 1.2)
    folds = np.abs(_noise(rng, rng.uniform(20, 70), rng.uniform(1, 8)).T) * rng.uniform(0, 1)
    x, y = (
        x + 7 * folds + 5 * _noise(rng, 100),
        y + 5 * folds + rng.uniform(0, 8) * _noise(rng, 100),
    )
    cos, sin = np.float32(np.cos(turn)), np.float32(np.sin(turn))
    cloth = cv2.remap(
        cloth,
        cos * x - sin * y + SIDE / 2,
        sin * x + cos * y + SIDE / 2,
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REFLECT,
    )
    cloth *= (0.8 + 0.25 * folds + 0.08 * _noise(rng, 150))[..., None]
    picture = np.clip(cloth, 0, 255).astype(np.uint8)

    if rng.random() < 0.85:
        subject = _blank()
        _fill(
            subject,
            rng.normal(SIDE / 2, SIDE / 16, 2),
            SIDE * rng.uniform(0.35, 0.6) * rng.uniform(0.6, 1.3, 10),
            0,
            1,
        )
        for _ in range(rng.integers(3)):
            start, end = rng.integers(0, SIDE, (2, 2)).tolist()
            cv2.line(subject, start, end, 0, int(rng.integers(10, 50)))
        around = cv2.resize(
            photos[int(rng.integers(len(photos)))], (SIDE, SIDE), interpolation=cv2.INTER_CUBIC
        )
        picture = np.where(subject[..., None] > 0, picture, around)

    side = int(rng.integers(130, 257))
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
