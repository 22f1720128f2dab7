"""The one window: files on the left, the picture in the middle, the selected animal on the right."""

import gc
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QDialog,
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from painscope.core.language import counted, tr
from painscope.core.overlay import Layer
from painscope.core.results import DISCLAIMER
from painscope.core.sheep import Face
from painscope.records.workspace import SUFFIX, Workspace
from painscope.ui.analyser import Analyser
from painscope.ui.animal_panel import AnimalPanel
from painscope.ui.browser import Browser
from painscope.ui.corrector import Corrector
from painscope.ui.dialogs import confirm, show_problem
from painscope.ui.edit_panel import EditPanel
from painscope.ui.editor import Editor
from painscope.ui.exports import Exports
from painscope.ui.file_actions import FileActions
from painscope.ui.flock_tabs import FlockTabs
from painscope.ui.inspector import Inspector
from painscope.ui.label_files import LabelFiles
from painscope.ui.library import Library
from painscope.ui.menus import Menus
from painscope.ui.models_page import ModelsPage
from painscope.ui.patients import Patients
from painscope.ui.progress import ProgressBar
from painscope.ui.review import Review
from painscope.ui.selection import Selection
from painscope.ui.settings import Settings
from painscope.ui.tabs import Tabs
from painscope.ui.viewer import Viewer
from painscope.ui.welcome import Welcome
from painscope.ui.widgets import button, column, label, push_button
from painscope.ui.workspace_menu import WorkspaceMenu


class Window(QMainWindow):
    problem = Signal(str)
    """Shows a message. It may be emitted from any thread."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWindowTitle(f"Painscope: {workspace.path.stem}")
        self.setAcceptDrops(True)
        # Qt calls into Python many times for one repaint, and each call waits this long for a busy worker.
        sys.setswitchinterval(0.0002)
        # A full collection stops every thread, and with a large flock in memory it takes a tenth of a second.
        gc.set_threshold(20_000, 10, 1000)
        self.settings, self.analyser = Settings(), Analyser(workspace)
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
        self.files = FileActions(
            self, library, selection, corrector, self.viewer, self.exports, self.open_paths
        )
        self.menus = Menus(self)
        self._models: ModelsPage | None = None
        self._lay_out()
        self.problem.connect(self._show_problem)
        self.analyser.failed.connect(self.problem)
        self.analyser.idle.connect(self._show_outcome)
        self.workspace_menu.workspace_chosen.connect(lambda path: self.settings.add_recent([str(path)]))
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
        self.viewer.research.toggled.connect(self.panel.dog.pain.set_research_view)
        self.viewer.layer_toggled.connect(self.panel.sheep.close_up.show_layer)
        self.panel.sheep.close_up.show_layer(Layer.HEAT, False)
        self.tabs.currentChanged.connect(self._show_close_ups)
        self.tabs.currentChanged.connect(self._offer_tabs)
        self.flock.gathered.connect(self._offer_tabs)
        self.flock.opened.connect(self._show_picture)
        self.exports.status.connect(self.statusBar().showMessage)

    @property
    def models(self) -> ModelsPage:
        self._models = self._models or ModelsPage(self, self.library.workspace.path, self.exports)
        return self._models

    def open_paths(self, paths: Iterable[str | Path]) -> None:
        """A workspace among them opens in a window of its own."""
        wanted = [os.path.normpath(Path(path).absolute()) for path in paths]
        for path in (path for path in wanted if path.lower().endswith(SUFFIX) and Path(path).exists()):
            self.workspace_menu.workspace_chosen.emit(Path(path))
        if media := [path for path in wanted if not path.lower().endswith(SUFFIX)]:
            self.settings.add_recent(media)
            self.analyser.request(media)

    def _show_problem(self, text: str) -> None:
        """One at a time: a fault in painting would otherwise bury the window under them."""
        if not any(box.isVisible() for box in self.findChildren(QMessageBox)):
            show_problem(self, text)

    def _show_outcome(self) -> None:
        if failed := sum(bool(entry.problem and entry.task) for entry in self.library.entries):
            self.statusBar().showMessage(
                tr("{files} could not be analysed. The list says why.").format(
                    files=counted(failed, "file", "files")
                ),
                15_000,
            )

    def _lay_out(self) -> None:
        sheep = {
            tr("Flock"): self.flock.overview,
            tr("Catch list"): self.flock.catch,
            tr("Inspector"): self.inspector,
        }
        self.tabs = Tabs({tr("Picture"): self.viewer, **sheep, tr("Animals"): self.patients})
        self.tabs.setCornerWidget(self.flock.scope)
        self._offer_tabs()
        self.viewer.tools.insertWidget(0, button(self.editor.toggle))
        self.panel.patient.form.addRow(
            report := push_button(tr("Save as PDF…"), self.files.save_report.trigger)
        )
        self.files.save_report.enabledChanged.connect(report.setEnabled)
        self.splitter = splitter = QSplitter(childrenCollapsible=False)
        for widget in (self.browser, self.tabs, self.panel):
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([250, 820, 280])
        self.pages = QStackedWidget()
        self.pages.addWidget(Welcome([*self.files.openers, *self.menus.guides]))
        self.pages.addWidget(splitter)
        self.pages.setCurrentIndex(bool(self.library.entries))
        self.viewer.canvas.show_message(tr("Choose a file on the left, or drop new ones here."))
        self.unsaved.hide()
        self.setCentralWidget(body := QWidget())
        body.setLayout(column(self.unsaved, self.pages))
        self.statusBar().addWidget(label(DISCLAIMER, wrap=False))
        self.statusBar().addPermanentWidget(self.progress)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 768)) - QSize(16, 48))
        self.restoreGeometry(self.settings.state("window"))
        splitter.restoreState(self.settings.state("panels"))

    def _offer_tabs(self) -> None:
        for tab in (self.flock.overview, self.flock.catch, self.inspector):
            self.tabs.offer(tab, bool(self.flock.scope.count()))
        flagged = len(self.flock.flock.flagged)
        self.tabs.rename(
            self.flock.catch,
            tr("Catch list ({flagged:,})").format(flagged=flagged) if flagged else tr("Catch list"),
        )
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

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.selection.about_to_change.emit()
        if not self.corrector.save() and not confirm(
            self, tr("Your latest edits could not be saved. Close, and lose them?")
        ):
            event.ignore()
            return
        self.library.history.unsaved.clear()
        self.settings.keep("window", self.saveGeometry())
        if self.splitter.isVisible():
            self.settings.keep("panels", self.splitter.saveState())
        if self._models:
            self._models.stop()
        self.viewer.player.pause()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        workers = (self.analyser, self.viewer.player.loader, self.exports.background, self.library.background)
        for worker in (*workers, self.corrector, self.flock):
            worker.stop()
