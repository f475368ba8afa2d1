"""How two picture files are related, judged from all their pages at full size."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...media.pages import Page, count_pages, open_image, read_pages
from ...media.thumbnail import thumbnail_pixels
from ...runtime.workers import send
from .changes import describe_edit
from .fidelity import Reduction, have_same_shape
from .layout import is_print
from .overlay import match_thumbnails
from .relation import RESIZED, Relation

SAME_PIXELS = Relation("the same pixels", adds_nothing=True)
_OTHER_TRANSPARENCY = Relation("with other transparency")
_SAVED_AGAIN = "saved again"
_REPEATED = 0.05  # Levels.


def compare_pictures(first: str, second: str) -> Relation | None:
    """None for different pictures."""
    formats = []
    for path in (first, second):
        with open_image(path) as (name, _):
            formats.append(name)
    counts = count_pages(first), count_pages(second)
    if "RAW" in formats or counts[0] != counts[1]:
        return None  # A RAW file is the negative of a shot, and no copy of its JPEG.
    relations = []
    for one, other in zip(read_pages(first), read_pages(second), strict=True):
        relation = compare_pages(one, other)
        if relation is None:
            return None
        if relation.adds_nothing and one.shown_ms != other.shown_ms:
            relation = Relation("played at another speed")
        if formats[0] != formats[1] and one.size == other.size:
            relation = _converted(relation, one, other)
        relations.append(relation)
        send()
    return combined(relations)


def combined(relations: Sequence[Relation]) -> Relation:
    """One relation for all pages. A blank page agrees with anything, and so has no say."""
    telling = [one for one in relations if one not in (SAME_PIXELS, Relation(_SAVED_AGAIN))]
    edits = [one for one in telling if not one.adds_nothing]
    if len({one.first_is_source for one in telling}) > 1:
        return Relation(edits[0].change if edits else _SAVED_AGAIN)
    return (edits or telling or [one for one in relations if one != SAME_PIXELS] or relations)[0]


def _converted(relation: Relation, first: Page, second: Page) -> Relation:
    """Someone wanted the picture in another format, so neither file is spare."""
    if relation == SAME_PIXELS and first.is_lossless != second.is_lossless:
        return Relation("converted", second.is_lossless)  # Only that way round is nothing lost.
    if relation.adds_nothing or relation.change == _SAVED_AGAIN:
        return Relation("converted", relation.first_is_source)
    return relation


def compare_pages(first: Page, second: Page) -> Relation | None:
    if np.array_equal(first.pixels, second.pixels):
        same_alpha = np.array_equal(first.alpha, second.alpha)  # type: ignore[arg-type]
        return SAME_PIXELS if same_alpha else _OTHER_TRANSPARENCY
    thumbnails = [thumbnail_pixels(page.pixels) for page in (first, second)]
    are_print = all(map(is_print, thumbnails))
    if have_same_shape(first.size, second.size) and (plain := _plain(first, second, are_print)):
        return plain
    match = match_thumbnails(*thumbnails)
    edit = match and describe_edit(first.pixels, second.pixels, match, are_print)
    if match and match.is_same_frame and edit and edit.first_is_source is None:
        return Relation(edit.change, _has_more_detail(first, second))
    return Relation(*edit) if edit else None


def _plain(first: Page, second: Page, are_print: bool) -> Relation | None:
    """Where the two agree everywhere at the smaller size."""
    agreed = None
    for source, copy in itertools.permutations((first, second)):
        if source.size < copy.size:
            continue
        reduction = Reduction(source, copy)
        if reduction.agrees(are_print):
            if not _alpha_agrees(source, copy):
                return _OTHER_TRANSPARENCY
            if reduction.source_holds_more():
                change = "more compressed" if source.size == copy.size else "smaller"
                is_doubtful = not reduction.is_beyond_doubt()
                return Relation(change, source is first, True, is_doubtful)
            if source.size != copy.size:
                if reduction.source_is_enlarged():
                    return Relation("enlarged", copy is first)
                return Relation(RESIZED, source is first)
            agreed = agreed or Relation(_SAVED_AGAIN)
            if copy.is_jpeg and reduction.repeat_error() < _REPEATED:
                agreed = Relation(_SAVED_AGAIN, source is first)
    small, large = sorted((first, second), key=lambda page: page.size)
    # An enlargement that was compressed hard is too rough to give its source back.
    if small.size != large.size and Reduction(small, large).agrees(are_print):
        return Relation("enlarged", small is first)
    return agreed


def _has_more_detail(first: Page, second: Page) -> bool | None:
    """For a toned pair of two sizes. It is only a hint, since toning blurs the evidence."""
    if first.size == second.size or not have_same_shape(first.size, second.size):
        return None
    large, small = sorted((first, second), key=lambda page: page.size, reverse=True)
    reduction = Reduction(large, small)
    if reduction.source_is_enlarged():
        return small is first
    return large is first if reduction.source_holds_more() else None


def _alpha_agrees(source: Page, copy: Page) -> bool:
    if copy.alpha is None or source.alpha is None:
        return copy.alpha is None
    return Reduction(Page(source.alpha), Page(copy.alpha)).agrees(is_print=False)
