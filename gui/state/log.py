"""The log file."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs


def log_file() -> Path:
    return platformdirs.user_log_path("whyalike", appauthor=False) / "window.log"


def start_logging() -> None:
    """Where the file cannot be written, warnings go to stderr."""
    try:
        log_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It names pictures.
        handler = RotatingFileHandler(
            log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
    except OSError as error:
        logging.warning("There will be no log file: %s", error)
        return
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("whyalike").setLevel(logging.INFO)
    logging.captureWarnings(True)
