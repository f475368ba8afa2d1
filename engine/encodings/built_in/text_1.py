"""SigLIP 2, which puts pictures and words in one space. It also knows subjects best."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...networks.spec import Network
from ...networks.words import SIGLIP_TOKENISER, SIGLIP_WEIGHTS, WORD_FILES, encode_words
from ...runtime.arrays import Floats
from ...runtime.errors import WhyalikeError
from .. import inputs
from ..definition import Definition, Scale

if TYPE_CHECKING:
    from torch import nn

SIDE = 224


def _build(weights: Path) -> nn.Module:
    from ...networks.siglip import picture_tower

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
    shape=(SIDE, SIDE, 3),
    int8=True,
)

ENCODING = Definition(
    lane="text",
    label="Words",
    prepare=lambda pixels: inputs.resized(pixels, SIDE, SIDE),
    render=inputs.rgb,
    network=SIGLIP,
    bits=4096,
    scale=Scale(0.18, 0.29, 0.37, 0.49),
    asked_scale=Scale(0.461, 0.476, 0.484, 0.497),
    word_features=_word_features,
    word_files=WORD_FILES,
    word_downloads=(SIGLIP_TOKENISER,),
    # Equal quantiles of its distances and of the content view's, among 1,000 ImageNet photos.
    calibration=((0.281, 0.354), (0.337, 0.402), (0.396, 0.447), (0.456, 0.48), (0.537, 0.52)),
    is_deep=True,
    cpu_seconds=0.2,  # Twice what a core with VNNI takes, since many have none.
    strengthens={"rgb": 0.7},
)
