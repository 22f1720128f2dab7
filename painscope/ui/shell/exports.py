"""Asks where to save, and saves in a job."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from painscope.core.language import tr
from painscope.core.output import unused_path
from painscope.session.jobs import JobQueue, Priority
from painscope.ui.shell.status import Toast


class Exports:
    def __init__(self, window: QWidget, jobs: JobQueue, toast: Toast) -> None:
        self._window, self._jobs, self._toast = window, jobs, toast
        self._folder = Path(
            QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        )
        self.check = jobs.monitor.check

    def run(self, doing: str, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """`work` runs on another thread, so it must hold all that it needs."""
        self._toast.say(doing)
        self._jobs.submit(Priority.EXPORT, work, then, lambda: self._toast.say(""))

    def save_as(self, name: str, write: Callable[[Path], object]) -> None:
        suffix, name = Path(name).suffix, re.sub(r'[\\/:*?"<>|]', " ", name).strip()
        kind = f"{suffix[1:].upper()} (*{suffix})"
        chosen, _ = QFileDialog.getSaveFileName(self._window, tr("Save"), str(self._folder / name), kind)
        if not chosen:
            return
        path = Path(chosen)
        if path.suffix.lower() != suffix:
            # The dialog has not asked about overwriting this name, and the other may be the user's photo.
            path = unused_path(path.parent, path.name, suffix)
        self._folder = path.parent
        self.run(tr("Saving {name}…").format(name=path.name), lambda: write(path), lambda _: self.saved(path))

    def choose_folder(self, title: str) -> Path | None:
        if chosen := QFileDialog.getExistingDirectory(self._window, title, str(self._folder)):
            self._folder = Path(chosen)
        return self._folder if chosen else None

    def saved(self, path: Path, *notes: str) -> None:
        self._toast.say(" ".join([tr("Saved {name}.").format(name=path.name), *notes]), path)
