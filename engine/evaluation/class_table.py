"""Tables of classes for weight transfer: what each class looks like, and its best weights."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from ..lanes import rescale
from ..runtime.arrays import Codes, Ids
from ..runtime.disk import data_folder, write_atomically
from ..runtime.errors import WhyalikeError
from ..runtime.progress import OnProgress, Progress, ignore_progress
from .indexed import IndexedSet
from .labels import Labelled
from .protocols import Protocol
from .tuning import best_weights

CLASSIFYING_VIEW = "rgb"
SHIPPED_TABLE = resources.files("whyalike.resources") / "transfer.json"

_FEWEST_FILES = 8  # Fewer give a class weights that suit only those very pictures.
_MOST_QUERY_ROWS = 100  # As in the thesis.
_MOST_OTHER_ROWS = 2000


@dataclass(frozen=True)
class KnownClass:
    name: str
    set_name: str
    recipes: dict[str, str]  # Of the views in `weights`. Other codes need other weights.
    weights: dict[str, float]
    prototype: str  # The commoner value of each bit of the class's codes, in hexadecimal.

    def __post_init__(self) -> None:
        """Users can edit a table or pass it on, so its entries are checked."""
        if self.recipes.keys() != self.weights.keys() or CLASSIFYING_VIEW not in self.recipes:
            raise ValueError(f"{self.name} needs a recipe for {CLASSIFYING_VIEW} and each weight")
        rescale(self.weights, self.weights)
        bytes.fromhex(self.prototype)


def own_table() -> Path:
    return data_folder() / "transfer.json"


def read_table(table: Traversable) -> list[KnownClass]:
    try:
        return [KnownClass(**entry) for entry in json.loads(table.read_bytes())["classes"]]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise WhyalikeError(f"{table} is not a table of classes ({error!r}).") from None


def prototypes(classes: Sequence[KnownClass]) -> Codes:
    return np.stack([np.frombuffer(bytes.fromhex(known.prototype), np.uint8) for known in classes])


def add_to_table(table: Path, classes: list[KnownClass]) -> None:
    """Classes that came from a set of the same name give way."""
    new_sets = {known.set_name for known in classes}
    earlier = read_table(table) if table.exists() else []
    kept = [known for known in earlier if known.set_name not in new_sets]
    ordered = sorted(kept + classes, key=lambda known: (known.set_name, known.name))
    lines = ",\n".join(json.dumps(asdict(known)) for known in ordered)
    table.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(table, f'{{"classes": [\n{lines}\n]}}\n'.encode())


def large_classes(labelled: Labelled) -> Ids:
    """The classes that have enough pictures to learn from."""
    counts = np.bincount(labelled.classes)
    if counts.max() < _FEWEST_FILES:
        raise WhyalikeError(
            f"Too few labelled pictures in {labelled.folder}: "
            f"a class needs at least {_FEWEST_FILES} to join a table."
        )
    return np.flatnonzero(counts >= _FEWEST_FILES)


def learn_classes(
    indexed: IndexedSet, seed: int = 1, progress: OnProgress = ignore_progress
) -> list[KnownClass]:
    """Tune for each class in turn, its pictures searching the whole set."""
    labelled, codes = indexed.labelled, indexed.codes
    if CLASSIFYING_VIEW not in indexed.recipes:
        raise WhyalikeError(f"A table of classes needs the view {CLASSIFYING_VIEW}.")
    names = (lane.current.name for lane in codes.lanes if lane.name == CLASSIFYING_VIEW)
    encoding = next(names, CLASSIFYING_VIEW)
    large = large_classes(labelled)
    most_queries = max(_FEWEST_FILES, codes.files_within(_MOST_QUERY_ROWS))
    classes = []
    for done, number in enumerate(large):
        progress(Progress("Tuning each class", done, len(large), "classes"))
        members = np.flatnonzero(labelled.classes == number)[:most_queries]
        others = np.flatnonzero(labelled.classes != number)[: codes.files_within(_MOST_OTHER_ROWS)]
        bits = np.unpackbits(codes.take(members, as_queries=True).codes[encoding], axis=1)
        classes.append(
            KnownClass(
                name=labelled.class_names[number],
                set_name=Path(labelled.folder).name,
                recipes=indexed.recipes,
                weights=best_weights(indexed, Protocol(members, np.union1d(members, others)), seed),
                prototype=np.packbits(bits.mean(axis=0) > 0.5).tobytes().hex(),
            )
        )
    return classes
