"""Downloads from the Hugging Face hub: the only use that the app makes of the network."""

import io
import os
from pathlib import Path
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The client reads it on import.

import huggingface_hub
from tqdm import tqdm

from ..runtime.errors import Cancelled, WhyalikeError
from ..runtime.progress import OnProgress, Progress
from .failures import root_cause
from .spec import file_hash

# Its advice to sign in and its retries would spoil the one line that a failure gets.
huggingface_hub.logging.set_verbosity_error()


def download(repo: str, name: str, sha256: str | None, progress: OnProgress) -> Path:
    """The file in the hub client's cache, fetched unless a sound copy is there already."""

    def is_sound(path: Path) -> bool:
        return sha256 is None or file_hash(path) == sha256

    cached = huggingface_hub.try_to_load_from_cache(repo, name)
    if isinstance(cached, str) and is_sound(Path(cached)):
        return Path(cached)
    task = f"Downloading {repo}"
    progress(Progress(task, unit="B"))
    try:
        path = Path(
            huggingface_hub.hf_hub_download(
                repo,
                name,
                force_download=isinstance(cached, str),
                tqdm_class=_reporting_bar(task, progress),
            )
        )
    except Cancelled:
        raise
    except Exception as error:  # The client, its HTTP library and its Xet backend share no base.
        raise WhyalikeError(
            f"cannot download the model {repo} ({root_cause(error)}); "
            "for a machine that is offline, see `whyalike models --help`"
        ) from error
    if not is_sound(path):
        raise WhyalikeError(f"the download of {repo} is not the expected file: its hash differs")
    return path


def _reporting_bar(task: str, progress: OnProgress) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            counts = {key: options[key] for key in ("total", "initial") if key in options}
            super().__init__(file=io.StringIO(), **counts)

        def update(self, n: float | None = 1) -> None:
            super().update(n or 0)
            progress(Progress(task, int(self.n), int(self.total or 0) or None, "B"))

        def update_transfer(self, n: int) -> None:
            """Having this method tells the Xet backend not to make a second bar."""

        def set_transfer_postfix_str(self, *text: object, **options: object) -> None:
            """The Xet backend calls it beside `update_transfer`."""

    return Bar
