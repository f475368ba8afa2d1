"""Failures that the user can act on. Each message is one line that names the cause."""


class WhyalikeError(Exception):
    """Shown to the user as it is, never as a traceback."""


class UnreadableFile(WhyalikeError):
    """A file holds no picture or video that we can decode. The message omits its path."""


class LibraryBusy(WhyalikeError):
    """Another writer holds the library."""


class Cancelled(WhyalikeError):
    """The user stopped the work. A progress callback may raise it."""
