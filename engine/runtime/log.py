"""The log files: one for the window, and one for the command line."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs


def log_file(program: str) -> Path:
    return platformdirs.user_log_path("whyalike", appauthor=False) / f"{program}.log"


def start_logging(program: str) -> logging.Handler:
    """Returns the handler that it adds. Where the file cannot be written, that is stderr."""
    path = log_file(program)
    handler: logging.Handler
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It names pictures.
        handler = RotatingFileHandler(
            path, maxBytes=2**20, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
    except OSError:
        handler = logging.StreamHandler()
        handler.setLevel(logging.WARNING)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.root.addHandler(handler)
    logging.getLogger("whyalike").setLevel(logging.INFO)
    return handler
