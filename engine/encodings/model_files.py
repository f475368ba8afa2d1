"""The prepared models that encodings need: making them, carrying them over, and pruning them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..networks import devices
from ..networks.onnx_runner import EXPORT_VERSION
from ..networks.papers.recipes import RECIPES
from ..networks.prepared import Prepared, model_cache, prune_cache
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
    encodings: Iterable[Encoding], progress: OnProgress, background: bool = False
) -> None:
    """Download and convert whatever is lacking."""
    if lacking := [one for one in encodings if not _is_prepared(one.definition)]:
        try:
            run_apart(_make_ready, [lacking], progress, background)
        except (Cancelled, KeyboardInterrupt) as stop:
            for encoding in () if isinstance(stop, Paused) else lacking:
                discard_unfinished(encoding.definition)
            raise


def bytes_to_download(definition: Definition) -> int:
    return 0 if _is_prepared(definition) else sum(file.size for file in definition.downloads)


def discard_unfinished(definition: Definition) -> None:
    """Delete what was fetched for a preparation that is given up, even if it had all arrived."""
    for file in () if _is_prepared(definition) else definition.downloads:
        file.discard()


def _is_prepared(definition: Definition) -> bool:
    return all(file.find() for file in definition.model_files)


def _make_ready(encodings: Sequence[Encoding]) -> None:
    for definition in (encoding.definition for encoding in encodings):
        for file in definition.model_files:
            file.ensure(send)
        for download in definition.downloads:
            if download.size > _LARGE_BYTES and not devices.has_gpu():  # A GPU runs the weights.
                download.discard()


def supply_models(
    folder: Path | None, definitions: Iterable[Definition], progress: OnProgress, gpu: bool = False
) -> dict[Path, str]:
    """For a machine without the network or without torch. Gives each file and its licence.

    With no `folder` they go into this machine's cache. A `gpu` needs the weights too.
    """
    folder = folder or model_cache()
    folder.mkdir(parents=True, exist_ok=True)
    licences = {
        file: network.licence
        for definition in definitions
        if (network := definition.network)
        for file in (*definition.model_files, *network.weights * gpu)
        if isinstance(file, Prepared | HubFile)
    }
    return {file.copy_to(folder, progress): licence for file, licence in licences.items()}


def prune_models() -> None:
    """Delete from the cache what no encoding of this release can use."""
    definitions = built_in().values()
    stems = {file.stem for one in definitions for file in one.model_files}
    stems |= {file.stem for one in definitions for file in one.downloads}

    def is_used(stem: str) -> bool:
        # Added views belong to libraries that we cannot list, so any current graph of one stays.
        is_added = stem.startswith(("timm-", "torchvision-", *(f"{name}-" for name in RECIPES)))
        return stem in stems or (is_added and stem.endswith(f"-{EXPORT_VERSION}"))

    prune_cache(is_used)
