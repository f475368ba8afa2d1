"""Small edits to a query. Its first `like` picture is the one that the window shows large."""

import os
from dataclasses import replace

import numpy as np

from whyalike.engine import Example, Hit, Item, Pixels, Query, as_example

from .wording import clock, file_name

NOTHING = Query()


def main_example(query: Query) -> Example | None:
    return as_example(query.like[0]) if query.like else None


def example_for(query: Query, view: str) -> Example | None:
    """The picture that `view` is asked about."""
    own = query.for_view.get(view)
    return main_example(query) if own is None else as_example(own)


def examples(query: Query) -> list[Example]:
    return [as_example(one) for one in (*query.like, *query.unlike, *query.for_view.values())]


def example_of(item: Item) -> Example:
    """What a tile shows: the picture, or that frame of the video."""
    return Example(item.path, seconds=item.seconds, file=None if item.online else item.file)


def query_example(item: Item) -> Example:
    """What "find similar" asks for: a whole video, unless a still has matched one moment of it."""
    is_moment = isinstance(item, Hit) and item.votes is None
    return example_of(item) if is_moment else replace(example_of(item), seconds=None)


def palette_pixels(query: Query) -> Pixels:
    """The palette as a picture of stripes."""
    stripes = np.array([query.colours()], np.uint8)
    return stripes.repeat(90, axis=0).repeat(120 // len(query.palette), axis=1)


def uncropped(example: Example) -> Example:
    return replace(example, region=None)


def with_main(query: Query, example: Example) -> Query:
    return replace(query, like=(example, *query.like[1:]))


def without(query: Query, example: Example) -> Query:
    return replace(
        query,
        like=[one for one in query.like if one != example],
        unlike=[one for one in query.unlike if one != example],
    )


def with_like(query: Query, example: Example) -> Query:
    query = without(query, example)
    return replace(query, like=(*query.like, example))


def with_unlike(query: Query, example: Example) -> Query:
    query = without(query, example)
    return replace(query, unlike=(*query.unlike, example))


def with_view_example(query: Query, view: str, example: Example | None) -> Query:
    others = {name: one for name, one in query.for_view.items() if name != view}
    return replace(query, for_view=others if example is None else {**others, view: example})


def asks_for_something(query: Query) -> bool:
    return bool(query.like or query.for_view or query.palette or query.text)


def is_one_picture(query: Query) -> bool:
    return bool(query.like) and query == Query(like=query.like[:1], inside=query.inside)


def own_folder(query: Query) -> str | None:
    example = main_example(query)
    return os.path.dirname(example.path) if example and example.path else None


def example_name(example: Example) -> str:
    name = "Pasted picture" if example.path is None else file_name(example.path)
    return name if example.seconds is None else f"{name} at {clock(example.seconds)}"


def query_name(query: Query) -> str:
    """For the window's title; empty when nothing is asked."""
    if pictures := (*query.like, *query.for_view.values()):
        return example_name(as_example(pictures[0]))
    if query.text:
        return f"“{query.text}”"
    return "Palette" if query.palette else ""
