"""Failures that the user is told about. Each message is one line that names the cause."""

import traceback


class WhyalikeError(Exception):
    """Shown to the user as it is, never as a traceback."""


class UnreadableFile(WhyalikeError):
    """A file holds no picture or video that we can decode. The message omits its path."""


class LibraryBusy(WhyalikeError):
    """Another writer holds the library."""


class Cancelled(WhyalikeError):
    """The user stopped the work. A progress callback raises it."""


class Paused(Cancelled):
    """Stopped for now: half a download is kept, to go on from."""


class OurFault(WhyalikeError):
    """A mistake in whyalike itself. Its note holds the traceback, for the log."""

    @classmethod
    def of(cls, error: BaseException) -> OurFault:
        summary = f"{type(error).__name__}: {error}".splitlines()[0]
        fault = cls(f"a fault in whyalike itself ({summary})")
        fault.add_note("".join(traceback.format_exception(error)))
        return fault
