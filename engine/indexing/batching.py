"""The GPU's place in the pipeline: it turns the workers' inputs into codes, many at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..encodings import Encoder
from .pool import Event

_BATCH = 128


def encode_in_batches(events: Iterable[Event | None], encoder: Encoder) -> Iterator[Event | None]:
    """The same events in the same order, with codes in place of inputs."""
    held: list[Event] = []
    rows = 0
    for event in events:
        if event:
            held.append(event)
            rows += event.row is not None
        if event is None or rows >= _BATCH:
            yield from _encode(held, encoder)
            held, rows = [], 0
        yield None
    yield from _encode(held, encoder)


def _encode(events: list[Event], encoder: Encoder) -> Iterator[Event]:
    inputs = [event.row.arrays for event in events if event.row]
    names = {name for arrays in inputs for name in arrays}
    batches = {name: np.stack([each[name] for each in inputs if name in each]) for name in names}
    codes = {name: iter(batch) for name, batch in encoder.codes(batches).items()}
    for event in events:
        if row := event.row:
            arrays = {name: next(codes[name]) for name in row.arrays}
            event = event._replace(row=row._replace(arrays=arrays))
        yield event
