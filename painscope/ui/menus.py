"""The window's menus, and the actions that belong to no one view."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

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
            action(window, "How to photograph sheep", "", lambda: show_guide(window, "sheep")),
            action(window, "How to film a dog", "", lambda: show_guide(window, "dog")),
        ]
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.paper = action(
            window,
            "Analyse with the papers' own methods",
            "",
            self._choose_engine,
            "For research: they are less accurate.",
        )
        self.paper.setCheckable(True)
        self.log = action(
            window, "Show the log", "", lambda: show_log(window), "The details of anything that went wrong."
        )
        self.about = action(window, "About Painscope", "", lambda: show_about(window))
        learning = [
            action(window, "Models and their cards…", "Ctrl+M", lambda: window.models.open_at(0)),
            action(window, "Learn from my work…", "Ctrl+L", lambda: window.models.open_at(1)),
        ]
        find = action(window, "Search", QKeySequence.StandardKey.Find, window.browser.search.setFocus)
        views = [
            action(window, "Next view", "Ctrl+PgDown", lambda: window.tabs.turn(1)),
            action(window, "Previous view", "Ctrl+PgUp", lambda: window.tabs.turn(-1)),
        ]
        menus = {
            "&File": [
                [*files.openers, self.recent.menuAction()],
                [*files.savers, *window.flock.actions],
                window.label_files.actions,
                [action(window, "Quit", "Ctrl+Q", window.close)],
            ],
            "&Edit": [[editor.undo, editor.redo], [editor.toggle], [*viewer.marks, files.leave_out]],
            "&View": [list(viewer.layers.values()), viewer.zooms, self._themes()],
            "&Go": [
                [viewer.player.play_action, *viewer.steps],
                [panel.previous, panel.following],
                views,
                [find],
            ],
            "&Workspace": [window.workspace_menu.file_actions, window.workspace_menu.actions],
            "&Models": [learning, [self.paper]],
            "&Help": [self.guides, [self.log, self.about]],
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
        self.recent.addAction("Clear this list", lambda: self._window.settings.keep("recent", []))

    def _choose_engine(self) -> None:
        self._window.analyser.engine = "paper" if self.paper.isChecked() else "default"
        self._window.statusBar().showMessage(
            "This holds for files that you open, or analyse again, from now on."
        )
