"""How the session tells its views of a change."""

from collections.abc import Callable
from typing import Any


class Event:
    """Listeners are called in the order that they came, and only on the main thread."""

    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, listener: Callable[..., object]) -> None:
        self._listeners.append(listener)

    def emit(self, *values: Any) -> None:
        for listener in self._listeners:
            listener(*values)
