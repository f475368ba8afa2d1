"""Telling the user in one line why a network cannot be had or run."""

import importlib.util

from ..runtime.errors import WhyalikeError

NO_TORCH = "needs PyTorch, which comes with the pip install and not with the desktop app"


def has_torch() -> bool:
    """The frozen app has none. Asking does not import it."""
    return importlib.util.find_spec("torch") is not None


def require_torch(purpose: str) -> None:
    if not has_torch():
        raise WhyalikeError(f"{purpose} {NO_TORCH}")


def root_cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
