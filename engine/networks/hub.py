"""Downloads from the Hugging Face hub: the only use that the app makes of the network.

The hub's client starts a broken download afresh and leaves the pieces behind, so we fetch through
its session into a file of our own, which can be carried on.
"""

from collections.abc import Sequence
from pathlib import Path

import huggingface_hub
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from ..runtime.disk import file_hash
from ..runtime.errors import Cancelled, WhyalikeError
from ..runtime.progress import OnProgress, Progress
from .failures import root_cause

# Its advice to sign in and its retries would spoil the one line that a failure gets.
huggingface_hub.logging.set_verbosity_error()

_CHUNK_BYTES = 1 << 20


def find(
    repo: str, revision: str, name: str, sha256: str | None, places: Sequence[Path]
) -> Path | None:
    """A sound copy among `places`, or in the hub client's own cache."""
    cached = huggingface_hub.try_to_load_from_cache(repo, name, revision=revision)
    copies = [*places, *([Path(cached)] if isinstance(cached, str) else [])]
    return next((path for path in copies if _is_sound(path, sha256)), None)


def download(
    repo: str, revision: str, name: str, sha256: str | None, target: Path, progress: OnProgress
) -> Path:
    """`target`, fetched unless `find` has a copy."""
    if found := find(repo, revision, name, sha256, [target]):
        return found
    part = target.with_name(f"{target.name}.part")
    part.parent.mkdir(parents=True, exist_ok=True)
    try:
        url = huggingface_hub.hf_hub_url(repo, name, revision=revision)
        _fetch(url, part, f"Downloading {repo}", progress)
    except Cancelled:
        raise
    except Exception as error:  # The client and its HTTP library share no base.
        raise WhyalikeError(
            f"cannot download the model {repo} ({root_cause(error)}); "
            "for a machine that is offline, see `whyalike models --help`"
        ) from error
    if not _is_sound(part, sha256):
        part.unlink(missing_ok=True)
        raise WhyalikeError(f"the download of {repo} is not the expected file: its hash differs")
    return part.replace(target)


def _is_sound(path: Path, sha256: str | None) -> bool:
    return path.is_file() and sha256 in (None, file_hash(path))


def _fetch(url: str, part: Path, title: str, progress: OnProgress) -> None:
    # One byte is fetched again, so that the range is valid even where the file is whole.
    start = max(0, part.stat().st_size - 1) if part.exists() else 0
    progress(Progress(title, start, None, "B"))
    headers = {**build_hf_headers(), "Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    timeout = huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
    with huggingface_hub.get_session().stream(
        "GET", url, headers=headers, timeout=timeout, follow_redirects=True
    ) as response:
        response.raise_for_status()
        start *= response.status_code == 206  # Otherwise the server sends it all.
        total = start + int(response.headers.get("Content-Length", 0))
        with part.open("ab") as file:
            file.truncate(start)
            for chunk in response.iter_bytes(_CHUNK_BYTES):
                start += file.write(chunk)
                progress(Progress(title, start, max(total, start), "B"))
