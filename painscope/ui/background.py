"""Runs work that is not analysis, such as an export, off the main thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Signal

from painscope.analysis.watch import Cancelled, Watch
from painscope.core.log import explain


class Background(QObject):
    """Jobs run one at a time, in order. What follows a job runs on the main thread."""

    failed = Signal(str)
    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.watch = Watch()
        """Long jobs check this, to end when the window closes."""
        self._pool = ThreadPoolExecutor(1)
        self._finished.connect(self._follow)

    def run(
        self,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        otherwise: Callable[[], object] = lambda: None,
    ) -> None:
        if not self.watch.cancel.is_set():
            self._pool.submit(self._run, work, then, otherwise)

    def stop(self) -> None:
        self.watch.cancel.set()
        self._pool.shutdown(cancel_futures=True)

    def _run(
        self, work: Callable[[], Any], then: Callable[[Any], object], otherwise: Callable[[], object]
    ) -> None:
        try:
            self._finished.emit(then, work())
            return
        except Cancelled:
            pass
        except Exception as error:
            self.failed.emit(explain(error, "That"))
        self._finished.emit(lambda _: otherwise(), None)

    def _follow(self, then: Callable[[Any], object], value: object) -> None:
        if not self.watch.cancel.is_set():
            then(value)


class Latest:
    """Keeps something up to date. However often it is asked, one job runs, and at most one more follows it."""

    def __init__(
        self, background: Background, plan: Callable[[], Callable[[], Any]], show: Callable[[Any], object]
    ) -> None:
        """`plan` runs on the main thread, and gives the work with all that it needs."""
        self._background, self._plan, self._show = background, plan, show
        self._running = self._asked_again = False

    def request(self, *_: object) -> None:
        self._asked_again = self._running
        if not self._running:
            self._running = True
            self._background.run(self._plan(), self._done, self._ended)

    def _done(self, value: object) -> None:
        self._show(value)
        self._ended()

    def _ended(self) -> None:
        self._running = False
        if self._asked_again:
            self.request()
