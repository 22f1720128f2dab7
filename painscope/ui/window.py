"""The one window: files on the left, the picture in the middle, the selected animal on the right."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QSplitter, QStackedWidget, QTabWidget

from painscope.core.overlay import Layer
from painscope.core.results import DISCLAIMER, Species
from painscope.core.sheep import Face
from painscope.media.files import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from painscope.reports.tables import COLUMNS, result_rows, write_csv
from painscope.ui.analyser import Analyser
from painscope.ui.animal_panel import AnimalPanel
from painscope.ui.browser import Browser
from painscope.ui.exports import Exports
from painscope.ui.flock_tabs import FlockTabs
from painscope.ui.guides import show_guide
from painscope.ui.inspector import Inspector
from painscope.ui.library import Library
from painscope.ui.progress import ProgressBar
from painscope.ui.selection import Selection
from painscope.ui.viewer import Viewer, box_on_frame
from painscope.ui.welcome import Welcome
from painscope.ui.widgets import action, label


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Painscope")
        self.setAcceptDrops(True)
        self.analyser = Analyser()
        self.library = Library(self.analyser, self)
        self.selection = Selection(self.library)
        self.exports = Exports(self)
        self.browser = Browser(self.library, self.selection)
        self.panel = AnimalPanel(self.selection)
        self.viewer = Viewer(self.selection)
        self.inspector = Inspector(self.panel.previous, self.panel.following)
        self.flock = FlockTabs(self, self.library, self.selection, self.exports)
        self.progress = ProgressBar(self.analyser)
        self._add_menus()
        self._lay_out()
        self.browser.species_chosen.connect(self._analyse_again)
        self.selection.file_changed.connect(lambda: self.pages.setCurrentIndex(1))
        self.selection.updated.connect(self._show_close_ups)
        self.viewer.redrawn.connect(self._show_close_ups)
        self.viewer.layer_toggled.connect(self.panel.sheep.close_up.show_layer)
        self.panel.sheep.close_up.show_layer(Layer.HEAT, False)
        self.tabs.currentChanged.connect(self._show_close_ups)
        self.flock.gathered.connect(self._offer_sheep_tabs)
        self.flock.opened.connect(lambda: self.tabs.setCurrentWidget(self.viewer))
        self.exports.status.connect(self.statusBar().showMessage)

    def open_paths(self, paths: Iterable[str | Path]) -> None:
        if wanted := [str(Path(path).absolute()) for path in paths]:
            self.analyser.request(wanted)

    def _add_menus(self) -> None:
        self._openers = [
            action(self, "Open files…", QKeySequence.StandardKey.Open, self._choose_files),
            action(self, "Open a folder…", "Ctrl+Shift+O", self._choose_folder),
        ]
        self._photo_guide = action(self, "How to photograph sheep", "", lambda: show_guide(self, "sheep"))
        self.save_overlay = action(self, "Save this file with its overlay…", "Ctrl+E", self._save_overlay)
        self.save_table = action(self, "Save all results as CSV…", "", self._save_table)
        viewer, panel = self.viewer, self.panel
        menus = {
            "&File": [
                self._openers,
                [self.save_overlay, self.save_table, *self.flock.actions],
                [action(self, "Quit", "Ctrl+Q", self.close)],
            ],
            "&View": [list(viewer.layers.values()), viewer.zooms],
            "&Go": [[viewer.player.play_action, *viewer.steps], [panel.previous, panel.following]],
            "&Help": [[self._photo_guide]],
        }
        for title, groups in menus.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()
                menu.addActions(group)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.viewer, "Picture")
        self.tabs.addTab(self.flock.overview, "Flock")
        self.tabs.addTab(self.flock.catch, "Catch list")
        self.tabs.addTab(self.inspector, "Inspector")
        self._offer_sheep_tabs()
        splitter = QSplitter(childrenCollapsible=False)
        for widget in (self.browser, self.tabs, self.panel):
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([250, 820, 280])
        self.pages = QStackedWidget()
        self.pages.addWidget(Welcome([*self._openers, self._photo_guide]))
        self.pages.addWidget(splitter)
        self.setCentralWidget(self.pages)
        self.statusBar().addWidget(label(DISCLAIMER, wrap=False))
        self.statusBar().addPermanentWidget(self.progress)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 768)) - QSize(16, 48))

    def _offer_sheep_tabs(self) -> None:
        for tab in (self.flock.overview, self.flock.catch, self.inspector):
            self.tabs.setTabVisible(self.tabs.indexOf(tab), bool(self.flock.flock.files))

    def _show_close_ups(self) -> None:
        animal, picture = self.selection.animal, self.viewer.canvas.picture
        face = animal if isinstance(animal, Face) else None
        if not (face and picture and box_on_frame(face, picture.index) is not None):
            picture = None
        if face and picture:
            self.panel.sheep.show_close_up(face, picture)
        if self.tabs.currentWidget() is self.inspector:
            self.inspector.show_face(face, picture)
        # The grid of faces has its own use for the arrow keys.
        for step in self.viewer.steps:
            step.setEnabled(self.tabs.currentWidget() in (self.viewer, self.inspector))

    def _choose_files(self) -> None:
        suffixes = sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)
        kinds = f"Photos and videos ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in suffixes)})"
        options = QFileDialog.Option.HideNameFilterDetails
        self.open_paths(QFileDialog.getOpenFileNames(self, "Open files", filter=kinds, options=options)[0])

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder"):
            self.open_paths([folder])

    def _analyse_again(self, species: Species | None) -> None:
        if self.selection.entry:
            self.analyser.request([self.selection.entry.path], species)

    def _save_overlay(self) -> None:
        if (result := self.selection.result) and result.status != "error":
            self.exports.save_overlay(
                result, [layer for layer, on in self.viewer.layers.items() if on.isChecked()]
            )

    def _save_table(self) -> None:
        rows = (row for result in self.library.results() for row in result_rows(result))
        self.exports.save_as("results.csv", lambda path: write_csv(path, COLUMNS, rows))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.viewer.player.pause()
        for worker in (self.analyser, self.viewer.player.loader, self.exports.background, self.flock):
            worker.stop()
