"""SigLIP 2 once more, with very wide and very tall pictures folded and not squashed."""

from dataclasses import replace

from .. import inputs
from . import text_1

ENCODING = replace(
    text_1.ENCODING,
    generation=2,
    prepare=lambda pixels: inputs.folded(pixels, text_1.SIDE),
    brings=("text.regions",),
    constants_from="text",
)
