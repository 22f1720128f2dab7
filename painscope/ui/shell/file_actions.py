"""Opens files, and acts on the selected one."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from painscope.core.language import tr
from painscope.editing.document import Document
from painscope.inference.library import trained_species
from painscope.media.files import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from painscope.reports.overlays import export_overlay
from painscope.reports.tables import COLUMNS, result_rows, write_csv
from painscope.session.session import Session
from painscope.ui.kit.buttons import Groups, action
from painscope.ui.shell import dialogs
from painscope.ui.shell.exports import Exports
from painscope.ui.viewer.viewer import Viewer


class FileActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        viewer: Viewer,
        exports: Exports,
        open_paths: Callable[..., None],
    ) -> None:
        self._window, self._session, self._selection = window, session, session.selection
        self._viewer, self._exports, self.open_paths = viewer, exports, open_paths
        self.choose_files = action(window, tr("Choose files…"), "Ctrl+O", self.ask_files, "image-plus")
        self.choose_folder = action(
            window, tr("Choose a folder…"), "Ctrl+Shift+O", self.ask_folder, "folder-open"
        )
        self.save_table = action(window, tr("Save all results as CSV…"), "", self._save_table, "download")
        self.save_overlay = action(
            window, tr("Save with its overlay…"), "Ctrl+E", self._save_overlay, "download"
        )
        self._upkeep = [
            action(window, tr("Analyse again"), "Ctrl+R", self._analyse_again),
            action(window, tr("Clear this file's predictions"), "", self._clear),
            action(window, tr("Remove this file from the workspace…"), "", self._remove),
        ]
        session.selection.updated.connect(self._offer)
        self._offer()

    def menu(self) -> Groups:
        """For the selected file."""
        species = [
            (tr("Analyse as a {species}").format(species=name), partial(self.analyse_as, name))
            for name in trained_species()
        ]
        recognise = (tr("Recognise the species"), partial(self.analyse_as, None))
        return [[self.save_overlay], [*species, recognise] if self._selection.entry else [], self._upkeep]

    def _offer(self) -> None:
        result = self._selection.result
        self.save_overlay.setEnabled(bool(result and result.status != "error"))
        for upkeep in self._upkeep:
            upkeep.setEnabled(self._selection.entry is not None)

    def ask_files(self, flock: str | None = None) -> None:
        patterns = " ".join(
            f"*{suffix} *{suffix.upper()}" for suffix in sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)
        )
        kinds = tr("Photos and videos ({patterns})").format(patterns=patterns)
        options = QFileDialog.Option.HideNameFilterDetails
        self.open_paths(
            QFileDialog.getOpenFileNames(self._window, tr("Open files"), filter=kinds, options=options)[0],
            flock,
        )

    def ask_folder(self, flock: str | None = None) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, tr("Open a folder")):
            self.open_paths([folder], flock)

    def analyse_as(self, species: str | None) -> None:
        if entry := self._selection.entry:
            self._session.analysis.again([entry.path], species)

    def _analyse_again(self) -> None:
        entry = self._selection.entry
        self.analyse_as(entry.recording.species if entry and entry.recording else None)

    def _clear(self) -> None:
        if (entry := self._selection.entry) and entry.recording and entry.finished:
            self._session.workspace.clear_prediction(entry.recording.id)
            self._session.library.read_again({entry.recording.id})

    def _remove(self) -> None:
        question = tr("Remove {name} with its results and corrections for good? The file stays.")
        if (entry := self._selection.entry) and dialogs.confirm(
            self._window, question.format(name=Path(entry.path).name)
        ):
            self._session.remove([entry])

    def _save_overlay(self) -> None:
        entry, exports = self._selection.entry, self._exports
        if (
            entry
            and (document := entry.latest)
            and (folder := exports.choose_folder(tr("Save the overlay in")))
        ):
            layers = self._viewer.canvas.layers
            exports.run(
                tr("Saving the overlay…"),
                lambda: export_overlay(document.result, folder, layers, exports.check),
                exports.saved,
            )

    def _save_table(self) -> None:
        workspace = self._session.workspace
        failed = [one.result for one in self._session.library.entries if one.result and not one.document]
        stored = (Document.load(workspace, recording).result for recording in workspace.recordings.all())
        rows = (row for result in chain(stored, failed) for row in result_rows(result))
        self._exports.save_as("results.csv", lambda path: write_csv(path, COLUMNS, rows))
