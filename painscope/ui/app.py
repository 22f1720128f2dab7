"""Starts the window."""

import signal
import sys
import threading
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QFileDialog

from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.core.log import explain
from painscope.records.workspace import SUFFIX, Workspace, default_workspace
from painscope.ui.dialogs import confirm
from painscope.ui.settings import Settings
from painscope.ui.themes import use_theme
from painscope.ui.window import Window


def _first_workspace(path: Path) -> Workspace | None:
    """Someone who started from an icon sees no terminal, so the cause is shown, with a way on."""
    while True:
        try:
            return Workspace(path)
        except PainscopeError as error:
            if not confirm(None, tr("{error}\n\nOpen or make another workspace?").format(error=error)):
                return None
        options = QFileDialog.Option.DontConfirmOverwrite
        if chosen := QFileDialog.getSaveFileName(None, tr("Workspace"), filter=f"*{SUFFIX}", options=options)[
            0
        ]:
            path = Path(chosen.removesuffix(SUFFIX) + SUFFIX)


def run(paths: list[str]) -> int:
    """A workspace among the paths is opened in place of the default one."""
    app = QApplication(["painscope"])
    app.setApplicationName("Painscope")
    app.setWindowIcon(QIcon(str(files("painscope") / "resources/icon.png")))
    use_theme(Settings().text("theme"))
    windows: list[Window] = []

    def show(workspace: Workspace) -> None:
        windows.append(Window(workspace))
        windows[-1].workspace_menu.workspace_chosen.connect(lambda path: show(Workspace(path)))
        windows[-1].show()

    workspaces = [path for path in paths if path.lower().endswith(SUFFIX)]
    if not (first := _first_workspace(Path(workspaces[0]) if workspaces else default_workspace())):
        return 1
    show(first)
    windows[0].open_paths(path for path in paths if path not in workspaces)

    def report(error: BaseException | None) -> None:
        if error:
            windows[-1].problem.emit(explain(error, "That"))

    sys.excepthook, threading.excepthook = (
        lambda _, error, __: report(error),
        lambda failure: report(failure.exc_value),
    )
    signal.signal(signal.SIGINT, lambda *_: app.closeAllWindows())
    # Python sees a signal only while it runs, and an idle window runs none.
    heartbeat = QTimer(interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return app.exec()
