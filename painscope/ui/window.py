"""The one window: files on the left, the picture in the middle, the selected animal on the right."""

import os
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from painscope.core.overlay import Layer
from painscope.core.results import DISCLAIMER
from painscope.core.sheep import Face
from painscope.editing.document import Document
from painscope.editing.track_edits import leave_out
from painscope.media.files import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from painscope.records.workspace import Workspace
from painscope.reports.tables import COLUMNS, result_rows, write_csv
from painscope.ui.analyser import Analyser
from painscope.ui.animal_panel import AnimalPanel
from painscope.ui.browser import Browser
from painscope.ui.corrector import Corrector
from painscope.ui.dialogs import confirm
from painscope.ui.edit_panel import EditPanel
from painscope.ui.editor import Editor
from painscope.ui.exports import Exports
from painscope.ui.flock_tabs import FlockTabs
from painscope.ui.guides import show_guide
from painscope.ui.inspector import Inspector
from painscope.ui.label_files import LabelFiles
from painscope.ui.library import Library
from painscope.ui.patients import Patients
from painscope.ui.progress import ProgressBar
from painscope.ui.review import Review
from painscope.ui.selection import Selection
from painscope.ui.tabs import Tabs
from painscope.ui.viewer import Viewer
from painscope.ui.welcome import Welcome
from painscope.ui.widgets import action, button, column, label
from painscope.ui.workspace_menu import WorkspaceMenu


class Window(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWindowTitle(f"Painscope: {workspace.path.stem}")
        self.setAcceptDrops(True)
        # Qt calls into Python many times for one repaint, and each call waits this long for a busy worker.
        sys.setswitchinterval(0.0002)
        self.analyser = Analyser(workspace)
        self.library = library = Library(workspace, self.analyser, self)
        self.selection = selection = Selection(library)
        self.corrector = corrector = Corrector(library, selection)
        self.exports = Exports(self)
        self.browser = Browser(library, selection)
        self.viewer = Viewer(selection)
        self.editor = Editor(self, self.viewer, selection, corrector, Review(library, selection, corrector))
        self.edit_panel = EditPanel(self.editor)
        self.panel = AnimalPanel(library, selection, corrector, self.edit_panel)
        self.inspector = Inspector(self.panel.previous, self.panel.following)
        self.flock = FlockTabs(self, library, selection, corrector, self.exports)
        self.patients = Patients(library, self.exports)
        self.label_files = LabelFiles(self, library, selection, corrector, self.analyser, self.exports)
        self.workspace_menu = WorkspaceMenu(self, library, selection, self.analyser, self.exports)
        self.progress, self.unsaved = ProgressBar(self.analyser), label(bold=True)
        self._add_menus()
        self._lay_out()
        self.browser.species_chosen.connect(self.workspace_menu.analyse_as)
        library.opened.connect(self._show_picture)
        self.editor.toggle.triggered.connect(self._show_picture)
        self.editor.said.connect(self.statusBar().showMessage)
        corrector.frame_wanted.connect(self.viewer.player.step_to)
        corrector.save_failed.connect(self._show_unsaved)
        for background in (library.background, corrector.background):
            background.failed.connect(self.statusBar().showMessage)
        self.panel.dog.loop_wanted.connect(self.viewer.player.loop)
        library.names_changed.connect(self._offer_tabs)
        self.selection.updated.connect(self._show_close_ups)
        self.viewer.redrawn.connect(self._show_close_ups)
        self.viewer.layer_toggled.connect(self.panel.sheep.close_up.show_layer)
        self.panel.sheep.close_up.show_layer(Layer.HEAT, False)
        self.tabs.currentChanged.connect(self._show_close_ups)
        self.tabs.currentChanged.connect(self._offer_tabs)
        self.flock.gathered.connect(self._offer_tabs)
        self.flock.opened.connect(self._show_picture)
        self.exports.status.connect(self.statusBar().showMessage)

    def open_paths(self, paths: Iterable[str | Path]) -> None:
        if wanted := [os.path.normpath(Path(path).absolute()) for path in paths]:
            self.analyser.request(wanted)

    def _add_menus(self) -> None:
        self._openers = [
            action(self, "Open files…", QKeySequence.StandardKey.Open, self._choose_files),
            action(self, "Open a folder…", "Ctrl+Shift+O", self._choose_folder),
        ]
        self._guides = [
            action(self, "How to photograph sheep", "", lambda: show_guide(self, "sheep")),
            action(self, "How to film a dog", "", lambda: show_guide(self, "dog")),
        ]
        self.save_overlay = action(self, "Save this file with its overlay…", "Ctrl+E", self._save_overlay)
        self.save_table = action(self, "Save all results as CSV…", "", self._save_table)
        self.leave_out = action(self, "Leave the span out of the gait", "Z", self._leave_out)
        find = action(self, "Search", QKeySequence.StandardKey.Find, self.browser.search.setFocus)
        viewer, panel, editor = self.viewer, self.panel, self.editor
        viewer.tools.insertWidget(0, button(editor.toggle))
        menus = {
            "&File": [
                self._openers,
                self.workspace_menu.file_actions,
                [self.save_overlay, self.save_table, *self.flock.actions],
                self.label_files.actions,
                self.workspace_menu.actions,
                [action(self, "Quit", "Ctrl+Q", self.close)],
            ],
            "&Edit": [[editor.undo, editor.redo], [editor.toggle], [*viewer.marks, self.leave_out]],
            "&View": [list(viewer.layers.values()), viewer.zooms],
            "&Go": [[viewer.player.play_action, *viewer.steps], [panel.previous, panel.following], [find]],
            "&Help": [self._guides],
        }
        for title, groups in menus.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions(group)

    def _lay_out(self) -> None:
        sheep = {"Flock": self.flock.overview, "Catch list": self.flock.catch, "Inspector": self.inspector}
        self.tabs = Tabs({"Picture": self.viewer, **sheep, "Animals": self.patients})
        self.tabs.setCornerWidget(self.flock.scope)
        self._offer_tabs()
        splitter = QSplitter(childrenCollapsible=False)
        for widget in (self.browser, self.tabs, self.panel):
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([250, 820, 280])
        self.pages = QStackedWidget()
        self.pages.addWidget(Welcome([*self._openers, *self._guides]))
        self.pages.addWidget(splitter)
        self.pages.setCurrentIndex(bool(self.library.entries))
        self.viewer.canvas.show_message("Choose a file on the left, or drop new ones here.")
        self.unsaved.hide()
        self.setCentralWidget(body := QWidget())
        body.setLayout(column(self.unsaved, self.pages))
        self.statusBar().addWidget(label(DISCLAIMER, wrap=False))
        self.statusBar().addPermanentWidget(self.progress)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 768)) - QSize(16, 48))

    def _offer_tabs(self) -> None:
        for tab in (self.flock.overview, self.flock.catch, self.inspector):
            self.tabs.offer(tab, bool(self.flock.scope.count()))
        self.tabs.offer(self.patients, bool(self.library.animals))
        self.flock.scope.setVisible(self.tabs.view in (self.flock.overview, self.flock.catch))

    def _show_picture(self) -> None:
        self.pages.setCurrentIndex(1)
        self.tabs.show_view(self.viewer)

    def _show_unsaved(self, message: str) -> None:
        self.unsaved.setText(message)
        self.unsaved.setVisible(bool(message))

    def _show_close_ups(self) -> None:
        animal, picture = self.selection.animal, self.viewer.canvas.picture
        face = animal if isinstance(animal, Face) else None
        if not (face and picture and face.index == picture.index):
            picture = None
        if face and picture:
            self.panel.sheep.show_close_up(face, picture)
        if self.tabs.view is self.inspector:
            self.inspector.show_face(face, picture)
        # The grid of faces has its own use for the arrow keys.
        for step in self.viewer.steps:
            step.setEnabled(self.tabs.view in (self.viewer, self.inspector))

    def _choose_files(self) -> None:
        suffixes = sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)
        kinds = f"Photos and videos ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in suffixes)})"
        options = QFileDialog.Option.HideNameFilterDetails
        self.open_paths(QFileDialog.getOpenFileNames(self, "Open files", filter=kinds, options=options)[0])

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder"):
            self.open_paths([folder])

    def _leave_out(self) -> None:
        entry, span, times = self.selection.entry, self.viewer.span, self.viewer.player.times
        if entry and entry.document and span and times is not None:
            self.corrector.do(leave_out(entry.document, *times[list(span)].tolist()))
            self.viewer.clear_span()
        else:
            self.statusBar().showMessage("Mark a span of the video first, with I and O.")

    def _save_overlay(self) -> None:
        if (result := self.selection.result) and result.status != "error":
            self.exports.save_overlay(
                result, [layer for layer, on in self.viewer.layers.items() if on.isChecked()]
            )

    def _save_table(self) -> None:
        workspace, failed = (
            self.library.workspace,
            [e.result for e in self.library.entries if e.result and not e.document],
        )
        stored = (Document.load(workspace, recording).result for recording in workspace.recordings.all())
        rows = (row for result in chain(stored, failed) for row in result_rows(result))
        self.exports.save_as("results.csv", lambda path: write_csv(path, COLUMNS, rows))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.selection.about_to_change.emit()
        if not self.corrector.save() and not confirm(
            self, "Your latest edits could not be saved. Close, and lose them?"
        ):
            event.ignore()
            return
        self.library.history.unsaved.clear()
        self.viewer.player.pause()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        workers = (self.analyser, self.viewer.player.loader, self.exports.background, self.library.background)
        for worker in (*workers, self.corrector, self.flock):
            worker.stop()
