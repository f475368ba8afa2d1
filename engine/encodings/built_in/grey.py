"""The subject without its colours: Intensity's first encoding, as a view of its own."""

from dataclasses import replace

from . import intensity_1

ENCODING = replace(intensity_1.ENCODING, lane="grey", label="Grey", constants_from="intensity")
