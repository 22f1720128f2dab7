"""Opens files, and saves what was found in them."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QWidget

from painscope.core.language import tr
from painscope.editing.document import Document
from painscope.editing.track_edits import leave_out
from painscope.editing.visits import record_of
from painscope.media.files import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from painscope.reports.tables import COLUMNS, result_rows, write_csv
from painscope.reports.visit_report import write_report
from painscope.ui.corrector import Corrector
from painscope.ui.exports import Exports
from painscope.ui.library import Library
from painscope.ui.selection import Selection
from painscope.ui.viewer import Viewer
from painscope.ui.widgets import action


class FileActions(QObject):
    def __init__(
        self,
        window: QWidget,
        library: Library,
        selection: Selection,
        corrector: Corrector,
        viewer: Viewer,
        exports: Exports,
        open_paths: Callable[[list[str]], None],
    ) -> None:
        super().__init__(window)
        self._window, self._library, self._selection, self._corrector = window, library, selection, corrector
        self._viewer, self._exports, self._open_paths = viewer, exports, open_paths
        self.openers = [
            action(window, tr("Open files…"), QKeySequence.StandardKey.Open, self._choose_files),
            action(window, tr("Open a folder…"), "Ctrl+Shift+O", self._choose_folder),
        ]
        self.save_overlay = action(
            window, tr("Save this file with its overlay…"), "Ctrl+E", self._save_overlay
        )
        self.save_report = action(
            window,
            tr("Save the visit as PDF…"),
            "Ctrl+Shift+P",
            self._save_report,
            tr("One page for the dog's record"),
        )
        self.save_table = action(window, tr("Save all results as CSV…"), "", self._save_table)
        self.savers = [self.save_overlay, self.save_report, self.save_table]
        self.leave_out = action(window, tr("Leave the span out of the gait"), "Z", self._leave_out)
        selection.updated.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        entry, result = self._selection.entry, self._selection.result
        self.save_overlay.setEnabled(bool(result and result.status != "error"))
        self.save_report.setEnabled(bool(entry and entry.finished and result and result.dogs))

    def _choose_files(self) -> None:
        patterns = " ".join(
            f"*{suffix} *{suffix.upper()}" for suffix in sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)
        )
        options = QFileDialog.Option.HideNameFilterDetails
        self._open_paths(
            QFileDialog.getOpenFileNames(
                self._window,
                tr("Open files"),
                filter=tr("Photos and videos ({patterns})").format(patterns=patterns),
                options=options,
            )[0]
        )

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, tr("Open a folder")):
            self._open_paths([folder])

    def _leave_out(self) -> None:
        entry, span, times = self._selection.entry, self._viewer.span, self._viewer.player.times
        if entry and entry.document and span and times is not None:
            self._corrector.do(leave_out(entry.document, *times[list(span)].tolist()))
            self._viewer.clear_span()
        else:
            self._exports.status.emit(tr("Mark a span of the video first, with I and O."))

    def _save_overlay(self) -> None:
        if result := self._selection.result:
            self._exports.save_overlay(
                result, [layer for layer, on in self._viewer.layers.items() if on.isChecked()]
            )

    def _save_report(self) -> None:
        # A patient's name that is still being typed counts.
        self._selection.about_to_change.emit()
        if (entry := self._selection.entry) and (recording := entry.recording):
            workspace = self._library.workspace
            self._exports.save_as(
                f"{Path(entry.path).stem}.pdf",
                lambda path: write_report(path, record_of(workspace, recording.id)),
            )

    def _save_table(self) -> None:
        workspace, failed = (
            self._library.workspace,
            [e.result for e in self._library.entries if e.result and not e.document],
        )
        stored = (Document.load(workspace, recording).result for recording in workspace.recordings.all())
        rows = (row for result in chain(stored, failed) for row in result_rows(result))
        self._exports.save_as("results.csv", lambda path: write_csv(path, COLUMNS, rows))
