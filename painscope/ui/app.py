"""Starts the window."""

import shutil
import signal
import sys
import threading
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QFileDialog

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.system.bundled import RESOURCES
from painscope.core.system.log import explain
from painscope.records.faults import Damaged, explained
from painscope.records.restore import repair, restore
from painscope.records.workspace import SUFFIX, Workspace, default_workspace
from painscope.ui.kit.style import use_theme
from painscope.ui.shell.dialogs import confirm
from painscope.ui.shell.preferences import Preferences
from painscope.ui.window import Window


def _opened(path: Path) -> Workspace | None:
    """A damaged one is rebuilt, if the user agrees."""
    try:
        return Workspace(path)
    except Damaged as error:
        question = tr("Rebuild it now? The damaged file is kept too.")
        if not confirm(None, f"{error.cause}\n\n{error.offer} {question}"):
            return None
    done = repair(path)
    workspace = Workspace(path)
    workspace.database.notify(done)
    return workspace


class Windows:
    """The windows that were opened, each with its workspace."""

    def __init__(self) -> None:
        self.all: list[Window] = []

    def open(self, path: Path) -> Window | None:
        if not (workspace := _opened(path)):
            return None
        window = Window(workspace)
        window.workspace_chosen.connect(self.open)
        window.backup_chosen.connect(partial(self._restore, path))
        window.show()
        self.all.append(window)
        return window

    def open_first(self, path: Path) -> Window | None:
        """Someone who started from an icon sees no terminal, so the cause is shown, with a way on."""
        while True:
            question = tr("Open or make another workspace?")
            try:
                if window := self.open(path):
                    return window
            except PainscopeError as error:
                question = f"{error}\n\n{question}"
            if not confirm(None, question):
                return None
            options = QFileDialog.Option.DontConfirmOverwrite
            chosen, _ = QFileDialog.getSaveFileName(
                None, tr("Workspace"), filter=f"*{SUFFIX}", options=options
            )
            path = Path(chosen.removesuffix(SUFFIX) + SUFFIX) if chosen else path

    def close(self, path: Path | None = None) -> bool:
        """Those of one workspace, or all. False if the user keeps one open."""
        for window in list(self.all):
            workspace = window.session.workspace
            if path is None or workspace.database.backups.workspace.resolve() == path.resolve():
                if window.isVisible() and not window.close():
                    return False
                workspace.close()
                self.all.remove(window)
                window.deleteLater()
        return True

    def _restore(self, path: Path, backup: Path) -> None:
        QApplication.setQuitOnLastWindowClosed(False)
        try:
            # Closing makes a backup, which may roll the chosen one out.
            with explained(backup), TemporaryDirectory() as scratch:
                chosen = Path(shutil.copy(backup, scratch))
                if not self.close(path):
                    return
                try:
                    outcome = restore(path, chosen)
                except PainscopeError as error:
                    outcome = str(error)
            if window := self.open_first(path):
                window.session.workspace.database.notify(outcome)
            elif not any(one.isVisible() for one in self.all):
                QApplication.quit()
        finally:
            QApplication.setQuitOnLastWindowClosed(True)


def run(paths: list[str]) -> int:
    """A workspace among the paths is opened in place of the default one."""
    app = QApplication(["painscope"])
    app.setApplicationName("Painscope")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    use_theme(Preferences().text("theme"))
    windows = Windows()
    workspaces = [path for path in paths if path.lower().endswith(SUFFIX)]
    if not (first := windows.open_first(Path(workspaces[0]) if workspaces else default_workspace())):
        return 1
    first.open_paths(path for path in paths if path not in workspaces)

    def report(error: BaseException | None) -> None:
        if error and windows.all:
            windows.all[-1].problem.emit(explain(error, "That"))

    sys.excepthook, threading.excepthook = (
        lambda _, error, __: report(error),
        lambda failure: report(failure.exc_value),
    )
    signal.signal(signal.SIGINT, lambda *_: app.closeAllWindows())
    # Python sees a signal only while it runs, and an idle window runs none.
    heartbeat = QTimer(interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    status = app.exec()
    windows.close()
    return status
