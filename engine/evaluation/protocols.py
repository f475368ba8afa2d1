"""Which labelled files are queries, and which are searched."""

from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Ids
from ..runtime.errors import WhyalikeError
from .labels import Labelled


class Protocol(NamedTuple):
    """Ascending positions among the labelled files. Every query has a right answer."""

    queries: Ids
    searched: Ids


def own_protocol(labelled: Labelled) -> Protocol:
    """Each file against all the others, or only the set's own queries where it has them."""
    files = np.arange(len(labelled.paths))
    queries = files[labelled.is_query] if labelled.is_query.any() else files
    return _checked(labelled, queries, files, "measure", "two")


def split_protocol(labelled: Labelled) -> Protocol:
    """Half of each class against the other half. A set's own queries make the first half."""
    is_query = labelled.is_query
    if not is_query.any():
        # Whole sources change sides, so that no clip has a sibling in the other half.
        _, first_files = np.unique(labelled.sources, return_index=True)
        is_query = (_places_in_class(labelled.classes[first_files]) % 2 == 1)[labelled.sources]
    return _checked(labelled, np.flatnonzero(is_query), np.flatnonzero(~is_query), "split", "two")


def fitting_protocol(labelled: Labelled) -> Protocol:
    """Each file of the split's searched half against the rest of that half."""
    half = split_protocol(labelled).searched
    return _checked(labelled, half, half, "tune", "three")


def sampled(labelled: Labelled, protocol: Protocol, most_files: int) -> Protocol:
    """An all-against-all `protocol` cut down, keeping enough of a class to answer its queries."""
    if len(protocol.searched) <= most_files:
        return protocol
    files = protocol.queries
    classes = labelled.classes[files]
    per_class = max(4, most_files // len(np.unique(classes)))
    files = files[_places_in_class(classes) < per_class]
    files = np.sort(files[np.argsort(labelled.classes[files], kind="stable")[:most_files]])
    return _checked(labelled, files, files, "tune", "three")


def _places_in_class(classes: Ids) -> Ids:
    """For each entry, how many of its class come before it."""
    order = np.argsort(classes, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return places


def _checked(labelled: Labelled, queries: Ids, searched: Ids, task: str, least: str) -> Protocol:
    def searched_alike(groups: Ids) -> Ids:
        return np.bincount(groups[searched], minlength=len(groups))[groups[queries]]

    queries = queries[searched_alike(labelled.classes) > searched_alike(labelled.sources)]
    if not len(queries):
        raise WhyalikeError(
            f"Too few labelled pictures in {labelled.folder} to {task}: it has "
            f"{len(labelled.paths)} in {len(labelled.class_names)} classes, and some class needs "
            f"at least {least} (clips cut from one video count as one)."
        )
    return Protocol(queries, searched)
