"""Asks where to save, and saves in the background."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from painscope.core.language import tr
from painscope.core.output import unused_path
from painscope.core.overlay import Layer
from painscope.core.results import Result
from painscope.reports.overlays import export_overlay
from painscope.ui.background import Background
from painscope.ui.dialogs import show_problem


class Exports(QObject):
    status = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._folder = Path(
            QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        )
        self.background = Background(self)
        self.background.failed.connect(self._failed)

    def save_as(self, name: str, write: Callable[[Path], object]) -> None:
        """`write` runs on another thread, so it must hold all that it needs."""
        suffix = Path(name).suffix
        kind = f"{suffix[1:].upper()} (*{suffix})"
        chosen, _ = QFileDialog.getSaveFileName(self._window, tr("Save"), str(self._folder / name), kind)
        if not chosen:
            return
        path = Path(chosen)
        if path.suffix.lower() != suffix:
            # The dialog has not asked about overwriting this name, and the other may be the user's photo.
            path = unused_path(path.parent, path.name, suffix)
        self._folder = path.parent
        self.status.emit(tr("Saving {name}…").format(name=path.name))
        self.background.run(lambda: write(path), lambda _: self._saved(path))

    def choose_folder(self, title: str) -> Path | None:
        if chosen := QFileDialog.getExistingDirectory(self._window, title, str(self._folder)):
            self._folder = Path(chosen)
        return self._folder if chosen else None

    def save_overlay(self, result: Result, layers: list[Layer]) -> None:
        if folder := self.choose_folder(tr("Save the overlay in")):
            self.status.emit(tr("Saving the overlay…"))
            check = self.background.watch.check
            self.background.run(lambda: export_overlay(result, folder, layers, check), self._saved)

    def _saved(self, path: Path) -> None:
        self.status.emit(tr("Saved {path}").format(path=path))

    def _failed(self, message: str) -> None:
        self.status.emit("")
        show_problem(self._window, message)
