"""Explanations of pairs of pictures, for a user who steps quickly along a lane."""

from collections.abc import Callable
from functools import partial

from whyalike.engine import Example, Explanation, Hit, Library

from .background import Background
from .notices import cause


class Reasons:
    def __init__(self, library: Library, background: Background) -> None:
        self._library = library
        self._background = background
        self._thread = background.thread("reasons")

    @property
    def busy(self) -> bool:
        return self._thread.busy

    def ask(
        self,
        pair: tuple[Example, Example],
        hit: Hit | None,
        show: Callable[[Explanation], object],
        refuse: Callable[[str], object],
    ) -> None:
        """In place of any pair that is still waiting."""

        def fail(error: Exception) -> None:
            if text := cause(error):
                refuse(text)
            else:
                self._background.notices.report(error)

        self.stop()
        explain = partial(self._library.explain, *pair, hit, lambda _: self._background.check())
        self._thread.submit(explain, show, fail)

    def stop(self) -> None:
        self._thread.cancel()
