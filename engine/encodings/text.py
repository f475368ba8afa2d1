"""The text view: SigLIP 2, which puts pictures and words in one space."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..networks.spec import Network
from ..networks.words import SIGLIP_WEIGHTS, WORD_FILES, encode_words
from ..runtime.arrays import Floats
from ..runtime.errors import WhyalikeError
from . import inputs
from .definition import Definition

if TYPE_CHECKING:
    from torch import nn

_SIDE = 224


class Cost(NamedTuple):
    download_bytes: int
    cpu_seconds: float  # For each picture, on one AVX2 core.


TEXT_COST = Cost(download_bytes=1_505_041_907, cpu_seconds=0.27)


def _build(weights: Path) -> "nn.Module":
    from ..networks.siglip import picture_tower

    return picture_tower(weights)


def _word_features(text: str) -> Floats:
    if not (words := " ".join(text.split())):
        raise WhyalikeError("there are no words to search for")
    return encode_words(words)


SIGLIP = Network(
    name="siglip2-pictures",
    version=1,
    weights=(SIGLIP_WEIGHTS,),
    licence="Apache-2.0",
    build=_build,
    shape=(_SIDE, _SIDE, 3),
    int8=True,
)

TEXT = Definition(
    label="Text",
    version=1,
    prepare=lambda pixels: inputs.resized(pixels, _SIDE, _SIDE),
    render=inputs.rgb,
    network=SIGLIP,
    bits=4096,
    word_features=_word_features,
    word_files=WORD_FILES,
)
