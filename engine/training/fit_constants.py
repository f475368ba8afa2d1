"""Fits the default views' constants, and writes them to resources/constants.

    python -m whyalike.engine.training.fit_constants DATA [--view NAME]...

It reads the photos in DATA/generic, which are never used for scoring, and draws the rest.
All randomness is seeded. It fits each view's newest encoding, which must be unreleased.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import save
from tqdm import tqdm

from ..encodings.built_in import newest
from ..encodings.coder import unit
from ..lanes import REGIONS_LANE
from ..media.picture import decode_picture
from ..networks.mobilenet import Layout
from ..networks.onnx_runner import OnnxRunner
from ..runtime.arrays import Floats, Pixels
from . import drawn_patterns

PATTERNS_PER_FAMILY = 100
DINO, DINO_SHARE = 384, 0.67  # Its part of the content view: in features, and in variance.
LAYOUT_SHARES = (1, 0.6, 0.4, 0.3, 0.3)
Fit = tuple[Floats, Floats]  # The centre (d,) and the basis (d, k).


def photos(folder: Path) -> list[Pixels]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    if not paths:
        raise SystemExit(f"no JPEG pictures in {folder}")
    return [decode_picture(path).pixels for path in paths]


def features(view: str, pictures: Iterable[Pixels]) -> Floats:
    definition = newest(view)
    encode = OnnxRunner(definition.network) if definition.network else np.asarray
    rows = [encode(definition.prepare(pixels)[None]) for pixels in tqdm(pictures, desc=view)]
    return unit(np.concatenate(rows))


def retake(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """The scene as a second shot might show it: closer, tilted, from aside, in other light."""
    half = np.array(pixels.shape[1::-1]) / 2
    zoom = rng.uniform(0.55, 1)
    turn = rng.normal(0, 0.2) if rng.random() < 0.75 else rng.uniform(-1.6, 1.6)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half
    seen = (corners * zoom * rng.uniform(0.8, 1.2, (4, 2))) @ rotation
    seen += half * (1 + rng.uniform(-1, 1, 2) * (1 - zoom))
    warp = cv2.getPerspectiveTransform(seen.astype(np.float32), (corners + half).astype(np.float32))
    shot = cv2.warpPerspective(
        pixels, warp, pixels.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    if rng.random() < 0.5:
        shot = shot[:, ::-1]
    lit = (shot / 255) ** rng.uniform(0.75, 1.35) * rng.uniform(0.8, 1.15)
    return (255 * lit * rng.uniform(0.94, 1.06, 3)).clip(0, 255).astype(np.uint8)


def scatter(rows: Floats) -> Floats:
    return rows.T @ rows / len(rows)


def quieten(noise: Floats, floor: float) -> Floats:
    """A basis that shrinks the directions of `noise`, down to `floor` times its mean variance."""
    floored = noise + floor * noise.diagonal().mean() * np.eye(len(noise), dtype=np.float32)
    return np.asarray(np.linalg.inv(np.linalg.cholesky(floored)).T, floored.dtype)


def principal(rows: Floats, count: int, power: float) -> Floats:
    """The `count` main axes. A `power` of -0.5 whitens them; a positive one favours the largest."""
    variances, axes = np.linalg.eigh(scatter(rows - rows.mean(axis=0)))
    scaled: Floats = axes * (variances.clip(0) + variances.mean()) ** power
    return scaled[:, -count:]


def two_shots(view: str, data: Path) -> tuple[Floats, Floats]:
    pictures, rng = photos(data / "generic"), np.random.default_rng(1)
    return features(view, pictures), features(view, (retake(rng, each) for each in pictures))


def steady_axes(first: Floats, second: Floats, count: int, power: float) -> Floats:
    """Plays down what differs between two shots of one scene."""
    basis = quieten(scatter(first - second), floor=1)
    return basis @ principal(np.concatenate([first, second]) @ basis, count, power)


def fit_content(data: Path) -> Fit:
    """Each network's part on its own, and then the two in a fixed proportion."""
    first, second = two_shots("rgb", data)
    centre = (first + second).mean(axis=0) / 2
    centre[:DINO] = first[:, :DINO].mean(axis=0)
    basis = np.zeros((len(centre), DINO + 640), np.float32)
    basis[:DINO, :DINO] = quieten(scatter(first[:, :DINO] - second[:, :DINO]), floor=3)
    basis[DINO:, DINO:] = steady_axes(first[:, DINO:], second[:, DINO:], count=640, power=-0.1)
    for part, share in ((basis[:, :DINO], DINO_SHARE), (basis[:, DINO:], 1 - DINO_SHARE)):
        part *= np.sqrt(share) / np.linalg.norm((first - centre) @ part)
    return centre, basis


def fit_colour(data: Path) -> Fit:
    rows = features("colour", photos(data / "generic"))
    return rows.mean(axis=0), principal(rows, count=192, power=-0.15)


def fit_intensity(data: Path) -> Fit:
    """Each part of the features gets its share of the variance."""
    rows = features("intensity", photos(data / "generic"))
    centred = rows - rows.mean(axis=0)
    parts = np.split(centred, np.cumsum(Layout.PARTS), axis=1)[:-1]
    gains = [
        share / np.square(part).sum() for share, part in zip(LAYOUT_SHARES, parts, strict=True)
    ]
    gain = np.sqrt(np.repeat([*gains, 0], [*Layout.PARTS, 1]), dtype=np.float32)
    return rows.mean(axis=0), gain[:, None] * principal(centred * gain, count=256, power=0)


def fit_edges(data: Path) -> Fit:
    """Half tells families of patterns apart, and half tells any two textures apart."""
    rng, surroundings = np.random.default_rng(0), photos(data / "generic")
    families = len(drawn_patterns.FAMILIES)

    def shots() -> Iterator[Pixels]:
        for number in range(PATTERNS_PER_FAMILY * families):
            inks = drawn_patterns.draw(rng, number % families)
            yield from (drawn_patterns.photograph(rng, inks, surroundings) for _ in range(2))

    rows = features("edges", shots())
    grouped = rows.reshape(PATTERNS_PER_FAMILY, families, 2, -1)
    in_family = (grouped - grouped.mean(axis=(0, 2), keepdims=True)).reshape(rows.shape)
    first, second = two_shots("edges", data)
    in_pattern, in_scene = scatter(rows[::2] - rows[1::2]), scatter(first - second)
    halves = []
    for noise, floor, told_apart, count, power in (
        (in_pattern + scatter(in_family) + in_scene / 2, 0.6, rows, 64, 0.5),
        (in_pattern + in_scene, 1, np.concatenate([rows[::2], first]), 192, 0),
    ):
        basis = quieten(noise, floor)
        basis = basis @ principal(told_apart @ basis, count, power)
        halves.append(basis / np.linalg.norm((first - first.mean(axis=0)) @ basis))
    return first.mean(axis=0), np.hstack(halves)


def fit_regions(data: Path) -> Fit:
    split = newest(REGIONS_LANE).split
    assert split
    pictures = features(REGIONS_LANE, photos(data / "generic")[::2])
    # `features` has scaled each picture as a whole, which leaves its clusters as they are.
    rows = unit(np.concatenate([split(picture)[0] for picture in pictures]))
    return rows.mean(axis=0), principal(rows, count=DINO, power=-0.15)


FITS = {
    "rgb": fit_content,
    "colour": fit_colour,
    "intensity": fit_intensity,
    "edges": fit_edges,
    REGIONS_LANE: fit_regions,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fits the default views' constants.")
    parser.add_argument("data", type=Path, help="the folder that holds generic")
    parser.add_argument("--view", action="append", choices=FITS, help="default: all")
    args = parser.parse_args()
    for view in args.view or FITS:
        centre, basis = FITS[view](args.data)
        # Only signs are kept, so the scale is free: whole bytes are precise enough.
        basis = np.ascontiguousarray(np.rint(127 * basis / np.abs(basis).max()), np.int8)
        newest(view).constants_file.write_bytes(save({"centre": centre, "basis": basis}))


if __name__ == "__main__":
    main()
