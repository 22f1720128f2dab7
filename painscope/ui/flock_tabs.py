"""Keeps the flock view and the catch list up to date with the results, and saves the catch list."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from painscope.reports.catch_list import write_catch_list
from painscope.reports.flock import CATCH_COLUMNS, Flock, FlockSighting, gather
from painscope.reports.tables import write_csv
from painscope.ui.background import Background
from painscope.ui.catch_view import CatchView
from painscope.ui.exports import Exports
from painscope.ui.flock_view import FlockView
from painscope.ui.library import Library
from painscope.ui.selection import Selection
from painscope.ui.widgets import action

_GATHER_EVERY_MILLISECONDS = 400


class FlockTabs(QObject):
    gathered = Signal()
    opened = Signal()
    """The user wants to see the selected sheep in its photo."""

    def __init__(self, window: QWidget, library: Library, selection: Selection, exports: Exports) -> None:
        super().__init__(window)
        self._library, self._selection, self._exports = library, selection, exports
        self.flock = Flock([])
        self.actions = [
            action(window, "Save catch list as PDF…", "Ctrl+P", self._save_pdf),
            action(window, "Save catch list as CSV…", "", self._save_csv),
        ]
        self.overview, self.catch = FlockView(), CatchView(self.actions)
        for view in (self.overview.grid, self.catch.list):
            view.chosen.connect(self._select)
            view.opened.connect(self.opened)
        self._background, self._gathering = Background(self), False
        self._timer = QTimer(self, singleShot=True, interval=_GATHER_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self._gather)
        library.changed.connect(self._gather_soon)
        self._show(self.flock)

    def stop(self) -> None:
        self._timer.stop()
        self._background.stop()

    def _gather_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _gather(self) -> None:
        if self._gathering:
            self._gather_soon()
        else:
            self._gathering = True
            results = self._library.results()
            self._background.run(lambda: gather(results), self._show)

    def _show(self, flock: Flock) -> None:
        self.flock, self._gathering = flock, False
        self.overview.show_flock(flock)
        self.catch.show_flock(flock)
        for saver in self.actions:
            saver.setEnabled(bool(flock.files))
        self.gathered.emit()

    def _select(self, sighting: FlockSighting) -> None:
        before = 0 if sighting.result.species == "sheep" else len(sighting.result.dogs)
        self._selection.select(self._library.row_of(sighting.result.path), before + sighting.number - 1)

    def _save_pdf(self) -> None:
        results = self._library.results()
        self._exports.save_as("catch-list.pdf", lambda path: write_catch_list(path, gather(results)))

    def _save_csv(self) -> None:
        results = self._library.results()
        self._exports.save_as(
            "catch-list.csv", lambda path: write_csv(path, CATCH_COLUMNS, gather(results).catch_rows())
        )
