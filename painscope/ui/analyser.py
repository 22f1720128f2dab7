"""Analyses the opened files, off the main thread."""

import threading
import time
from collections import deque
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QThread, Signal

from painscope.analysis.batch import each_file
from painscope.analysis.watch import Watch
from painscope.core.errors import PainscopeError
from painscope.core.results import EngineName
from painscope.editing.document import Document
from painscope.editing.stored import analyse_in
from painscope.media.files import expand, is_video
from painscope.records.workspace import Workspace

_VIDEO_BYTES_PER_PHOTO = 300_000
"""About how much video takes as long as one photo; only the time left depends on it."""
_PROGRESS_EVERY_SECONDS = 0.1


@dataclass(eq=False)
class Task:
    path: str
    species: str | None = None
    again: bool = False
    engine: EngineName = "default"
    cancel: threading.Event = field(default_factory=threading.Event)
    work: float = 1.0
    share_done: float = 0.0


def _work(path: str) -> float:
    with suppress(OSError):
        if is_video(path):
            return max(5.0, Path(path).stat().st_size / _VIDEO_BYTES_PER_PHOTO)
    return 1.0


class Analyser(QThread):
    """The newest request goes first: a running video pauses for it, and then goes on where it was."""

    listed = Signal(object)
    """The tasks that a request came to, before any of their results."""
    found = Signal(object, object)
    """A task, and its document so far."""
    finished_task = Signal(object, object)
    """A task, and why it failed if it did."""
    progressed = Signal(float, float, str)
    """The share of all work done, the seconds left (negative if not yet known) and the running file."""
    dropped = Signal(object)
    """The tasks of a cancelled request, at once: there may be tens of thousands."""
    idle = Signal()
    failed = Signal(str)
    """A request as a whole."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._running: list[Task] = []
        self._changed = threading.Condition()
        self._requests: deque[tuple[list[str], str | None, bool, threading.Event]] = deque()
        self._cancel = threading.Event()
        self._stopping = False
        self.engine: EngineName = "default"
        self._reset_progress()

    def request(self, paths: list[str], species: str | None = None, again: bool = False) -> None:
        with self._changed:
            self._requests.append((paths, species, again, self._cancel))
            self._changed.notify()
        self.start()

    def cancel_all(self) -> None:
        with self._changed:
            self._cancel.set()
            self._cancel = threading.Event()
            for task in self._running:
                task.cancel.set()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self.cancel_all()
            self._changed.notify()
        self.wait()

    def run(self) -> None:
        while not self._stopping:
            with self._changed:
                self._changed.wait_for(lambda: self._requests or self._stopping)
            self._reset_progress()
            self._serve_requests()
            self.idle.emit()

    def _serve_requests(self) -> None:
        # A cancelled task must end first, or it would save its part over what the next one finds.
        while self._requests and not (
            self._stopping or any(task.cancel.is_set() for task in list(self._running))
        ):
            paths, species, again, cancelled = self._requests.popleft()
            under_way = {task.path for task in list(self._running) if not task.cancel.is_set()}
            try:
                files = [path for path in dict.fromkeys(expand(paths)) if path not in under_way]
            except PainscopeError as error:
                self.failed.emit(str(error))
                continue
            tasks = [Task(path, species, again, self.engine, work=_work(path)) for path in files]
            self._total += sum(task.work for task in tasks)
            self.listed.emit(tasks)
            with closing(
                each_file(partial(self._analyse, request_cancelled=cancelled), tasks, lambda task: task.path)
            ) as done:
                for _ in done:
                    self._serve_requests()
                    if self._stopping or cancelled.is_set():
                        break
            if cancelled.is_set():
                self.dropped.emit(tasks)

    def _analyse(self, task: Task, request_cancelled: threading.Event) -> None:
        def on_progress(share: float) -> None:
            self._advance(task, share)
            self._serve_requests()

        def on_document(document: Document) -> None:
            _ = document.result  # Worked out here, not on the main thread.
            self.found.emit(task, document)

        with self._changed:
            self._running.append(task)
        problem = None
        if not (request_cancelled.is_set() or task.cancel.is_set()):
            self._advance(task, 0)
            result = analyse_in(
                self._workspace,
                task.path,
                task.species,
                task.again,
                Watch(on_progress, cancel=task.cancel),
                on_document,
                task.engine,
            )
            problem = result.message if result.status == "error" else None
        with self._changed:
            self._running.remove(task)
        self._advance(task, 1)
        self.finished_task.emit(task, problem)

    def _reset_progress(self) -> None:
        self._total = self._done = self._reported = 0.0
        self._began = time.monotonic()

    def _advance(self, task: Task, share: float) -> None:
        self._done += task.work * (share - task.share_done)
        task.share_done = share
        now = time.monotonic()
        if now - self._reported > _PROGRESS_EVERY_SECONDS:
            self._reported, spent, done = now, now - self._began, self._done / self._total
            self.progressed.emit(done, spent * (1 - done) / done if done > 0 and spent > 2 else -1, task.path)
