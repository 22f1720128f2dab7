"""The window's menus, and the actions that belong to no one view."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from painscope.core.language import tr
from painscope.ui.guides import show_about, show_guide, show_log
from painscope.ui.themes import THEMES, use_theme
from painscope.ui.widgets import action

if TYPE_CHECKING:
    from painscope.ui.window import Window


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        viewer, panel, editor, files = window.viewer, window.panel, window.editor, window.files
        self.guides = [
            action(window, tr("How to photograph sheep"), "", lambda: show_guide(window, "sheep")),
            action(window, tr("How to film a dog"), "", lambda: show_guide(window, "dog")),
        ]
        self.recent = QMenu(tr("Open &recent"), window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.paper = action(
            window,
            tr("Analyse with the papers' own methods"),
            "",
            self._choose_engine,
            tr("For research: they are less accurate."),
        )
        self.paper.setCheckable(True)
        self.log = action(
            window,
            tr("Show the log"),
            "",
            lambda: show_log(window),
            tr("The details of anything that went wrong."),
        )
        self.about = action(window, tr("About Painscope"), "", lambda: show_about(window))
        learning = [
            action(window, tr("Models and their cards…"), "Ctrl+M", lambda: window.models.open_at(0)),
            action(window, tr("Learn from my work…"), "Ctrl+L", lambda: window.models.open_at(1)),
        ]
        find = action(window, tr("Search"), QKeySequence.StandardKey.Find, window.browser.search.setFocus)
        views = [
            action(window, tr("Next view"), "Ctrl+PgDown", lambda: window.tabs.turn(1)),
            action(window, tr("Previous view"), "Ctrl+PgUp", lambda: window.tabs.turn(-1)),
        ]
        menus = {
            tr("&File"): [
                [*files.openers, self.recent.menuAction()],
                [*files.savers, *window.flock.actions],
                window.label_files.actions,
                [action(window, tr("Quit"), "Ctrl+Q", window.close)],
            ],
            tr("&Edit"): [[editor.undo, editor.redo], [editor.toggle], [*viewer.marks, files.leave_out]],
            tr("&View"): [list(viewer.layers.values()), [viewer.research], viewer.zooms, self._themes()],
            tr("&Go"): [
                [viewer.player.play_action, *viewer.steps],
                [panel.previous, panel.following],
                views,
                [find],
            ],
            tr("&Workspace"): [window.workspace_menu.file_actions, window.workspace_menu.actions],
            tr("&Models"): [learning, [self.paper]],
            tr("&Help"): [self.guides, [self.log, self.about]],
        }
        for title, groups in menus.items():
            menu = window.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            for group in groups:
                menu.addSeparator()
                menu.addActions(group)

    def _themes(self) -> list[QAction]:
        def choose(theme: str) -> None:
            self._window.settings.keep("theme", theme)
            use_theme(theme)

        group = QActionGroup(self._window)
        for theme, title in THEMES.items():
            member = group.addAction(action(self._window, title, "", partial(choose, theme)))
            member.setCheckable(True)
            member.setChecked(theme == self._window.settings.text("theme"))
        return group.actions()

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.settings.recent():
            title = f"{Path(path).name}  ({Path(path).parent})".replace("&", "&&").replace("\t", " ")
            self.recent.addAction(title, partial(self._window.open_paths, [path]))
        self.recent.addSeparator()
        self.recent.addAction(tr("Clear this list"), lambda: self._window.settings.keep("recent", []))

    def _choose_engine(self) -> None:
        self._window.analyser.engine = "paper" if self.paper.isChecked() else "default"
        self._window.statusBar().showMessage(
            tr("This holds for files that you open, or analyse again, from now on.")
        )
