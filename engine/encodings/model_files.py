"""The prepared models that encodings need: making them, carrying them over, and pruning them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..networks.onnx_runner import EXPORT_VERSION
from ..networks.papers.recipes import RECIPES
from ..networks.prepared import discard_downloads, prune_cache
from ..networks.spec import HubFile
from ..runtime.errors import Cancelled, Paused
from ..runtime.pool import run_apart
from ..runtime.progress import OnProgress
from ..runtime.workers import send
from .built_in import built_in
from .definition import Definition
from .encoding import Encoding

_LARGE_BYTES = 500_000_000


def is_ready(encoding: Encoding, for_words: bool = False) -> bool:
    definition = encoding.definition
    files = definition.word_files if for_words else definition.picture_files
    return all(file.find() is not None for file in files)


def make_ready(
    encodings: Iterable[Encoding],
    progress: OnProgress,
    keep_weights: bool = False,
    background: bool = False,
) -> None:
    """Download and convert whatever is lacking. A GPU runs the weights, and so keeps them."""
    if lacking := [one for one in encodings if not (is_ready(one) and is_ready(one, True))]:
        try:
            run_apart(_make_ready, (lacking, keep_weights), progress, background)
        except (Cancelled, KeyboardInterrupt) as stop:
            if not isinstance(stop, Paused):
                discard_downloads()
            raise


def _make_ready(encodings: Sequence[Encoding], keep_weights: bool) -> None:
    for definition in (encoding.definition for encoding in encodings):
        for file in (*definition.picture_files, *definition.word_files):
            file.ensure(send)
        for weights in definition.network.weights if definition.network else ():
            if isinstance(weights, HubFile) and weights.size > _LARGE_BYTES and not keep_weights:
                weights.discard()


def supply_models(
    folder: Path, definitions: Iterable[Definition], progress: OnProgress
) -> dict[Path, str]:
    """For a machine without the network or without torch. Gives each file and its licence."""
    folder.mkdir(parents=True, exist_ok=True)
    return {
        file.copy_to(folder, progress): definition.network.licence
        for definition in definitions
        if definition.network
        for file in (*definition.picture_files, *definition.word_files)
    }


def prune_models() -> None:
    """Delete from the cache what no encoding of this release can use."""
    definitions = built_in().values()
    stems = {file.stem for one in definitions for file in (*one.picture_files, *one.word_files)}
    networks = [one.network for one in definitions if one.network]
    stems |= {w.stem for network in networks for w in network.weights if isinstance(w, HubFile)}

    def is_used(stem: str) -> bool:
        # Added views belong to libraries that we cannot list, so any current graph of one stays.
        is_added = stem.startswith(("timm-", "torchvision-", *(f"{name}-" for name in RECIPES)))
        return stem in stems or (is_added and stem.endswith(f"-{EXPORT_VERSION}"))

    prune_cache(is_used)
