"""The thesis's edge view: Dollár and Zitnick's structured forest, from the user's model file."""

from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...networks.spec import LocalFile
from ...runtime.arrays import Pixels
from ...runtime.disk import file_hash, write_atomically
from ...runtime.errors import WhyalikeError
from ...runtime.progress import OnProgress, Progress, ignore_progress
from ...runtime.workers import WorkerProcess
from .. import inputs
from ..built_in.crcb import PLAIN_MOBILENET, SIDE
from ..definition import Definition
from . import Kind, Options, existing_file


def _copy_in(source: str, folder: Path, progress: OnProgress) -> Options:
    given = existing_file(source.partition(":")[2])
    # OpenCV unpacks a file by its suffix.
    copy = folder / ("forest.yml.gz" if given.suffix.lower() == ".gz" else "forest.yml")
    write_atomically(copy, given.read_bytes())
    model = LocalFile(copy, file_hash(copy))
    progress(Progress("Checking the edge model"))
    try:
        # OpenCV trusts the file, and a bad one kills the process.
        with closing(WorkerProcess()) as worker:
            worker.call(_try_out, model)
    except WhyalikeError as error:
        raise WhyalikeError(f"{given} is not a structured-forest model for OpenCV") from error
    return {"file": copy.name, "sha256": model.sha256}


def _try_out(model: LocalFile) -> None:
    """Noise of several grains sends patches down many branches of the trees."""
    for side in (1, 8, 32, SIDE):
        _edge_map(model, np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8))


@cache
def _detector(model: LocalFile) -> Any:
    import cv2

    return cv2.ximgproc.createStructuredEdgeDetection(str(model.fetch(ignore_progress)))


def _edge_map(model: LocalFile, pixels: Pixels) -> Pixels:
    """Always at one size, as the detector reads out of bounds on a tiny picture."""
    strength = _detector(model).detectEdges(inputs.resized(pixels, SIDE, SIDE) / np.float32(255))
    return inputs.as_picture(np.rint(strength.clip(0, 1) * 255).astype(np.uint8)[..., None])


def _define(name: str, options: Options, folder: Path) -> Definition:
    model = LocalFile(folder / options["file"], options["sha256"])

    def render(pixels: Pixels) -> Pixels:
        return inputs.resized(_edge_map(model, pixels), pixels.shape[1], pixels.shape[0])

    return Definition(
        lane=name,
        label=name,
        prepare=lambda pixels: _edge_map(model, pixels),
        render=render,
        network=PLAIN_MOBILENET,
        bits=2048,
    )


KIND = Kind(_copy_in, _define)
