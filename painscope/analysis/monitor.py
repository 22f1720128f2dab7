"""How a caller follows an analysis, and stops it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from painscope.core.results import Result

_PARTIAL_EVERY_SECONDS = 0.5


class Cancelled(Exception):
    pass


@dataclass
class Monitor:
    """The callbacks run on the thread that analyses; `cancel` may be set from any."""

    on_progress: Callable[[float], None] | None = None
    """Called with the share of the file that is done."""
    on_partial: Callable[[Result], None] | None = None
    """Called now and then with what has been found so far."""
    cancel: threading.Event = field(default_factory=threading.Event)
    _next_partial: float = 0.0

    def check(self) -> None:
        if self.cancel.is_set():
            raise Cancelled

    def report(self, share: float, so_far: Callable[[], Result] | None = None) -> None:
        self.check()
        if self.on_progress:
            self.on_progress(share)
        if so_far and self.on_partial and (start := time.monotonic()) >= self._next_partial:
            self.on_partial(so_far())
            # Gathering takes longer as a video goes on; it may use a twentieth of the time.
            self._next_partial = start + max(_PARTIAL_EVERY_SECONDS, 20 * (time.monotonic() - start))
