"""How state tells the widgets that it changed."""

from collections.abc import Callable
from typing import ParamSpec

Args = ParamSpec("Args")


class Emitter[**Args]:
    def __init__(self) -> None:
        self._listeners: list[Callable[Args, object]] = []

    def connect(self, listener: Callable[Args, object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[Args, object]) -> None:
        self._listeners.remove(listener)

    def emit(self, *args: Args.args, **kwargs: Args.kwargs) -> None:
        for listener in tuple(self._listeners):
            listener(*args, **kwargs)
