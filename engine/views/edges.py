"""The edge view: outlines and patterns, whatever their colour."""

from . import inputs
from .definition import Definition
from .intensity import MOBILENET, SIDE

EDGES = Definition(
    label="Edges",
    version=1,
    prepare=lambda pixels: inputs.edges(inputs.resized(pixels, SIDE, SIDE)),
    render=lambda pixels: inputs.as_picture(inputs.edges(pixels)),
    network=MOBILENET,
    bits=2048,
    close=0.35,
)
