"""Messages for the user, and the log file that keeps the warnings and faults among them."""

import logging

from whyalike.engine import Cancelled, WhyalikeError

from .events import Emitter

log = logging.getLogger(__name__)


def cause(error: Exception) -> str | None:
    """One line for a failure that the user can act on; None for a fault of ours."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, WhyalikeError | OSError) else None


class Notices:
    """Holds the latest message. It appears in a banner, so the results stay in view."""

    def __init__(self) -> None:
        self.text = ""
        self.is_warning = False
        self.changed = Emitter[[]]()
        self.faulted = Emitter[[BaseException]]()

    def tell(self, text: str) -> None:
        self._show(text, is_warning=False)

    def warn(self, text: str) -> None:
        log.warning("%s", text)
        self._show(text, is_warning=True)

    def dismiss(self) -> None:
        if self.text:
            self._show("", is_warning=False)

    def report(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            return
        if text := cause(error):
            self.warn(text)
        else:
            self.fault(error)

    def fault(self, error: BaseException) -> None:
        log.error("Unexpected failure", exc_info=error)
        self.faulted.emit(error)

    def _show(self, text: str, is_warning: bool) -> None:
        self.text, self.is_warning = text, is_warning
        self.changed.emit()
