"""Runs work that is not analysis, such as an export, off the main thread."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Signal

from painscope.analysis.watch import Cancelled, Watch
from painscope.core.errors import PainscopeError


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

    def run(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        if not self.watch.cancel.is_set():
            self._pool.submit(self._run, work, then)

    def stop(self) -> None:
        self.watch.cancel.set()
        self._pool.shutdown(cancel_futures=True)

    def _run(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        try:
            self._finished.emit(then, work())
        except Cancelled:
            pass
        except PainscopeError as error:
            self.failed.emit(str(error))
        except Exception as error:
            logging.getLogger("painscope").exception("A background job failed")
            self.failed.emit(f"That did not work ({error!r}). Please report it.")

    def _follow(self, then: Callable[[Any], object], value: object) -> None:
        if not self.watch.cancel.is_set():
            then(value)
