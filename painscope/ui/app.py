"""Starts the window."""

import logging
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from painscope.core.errors import PainscopeError
from painscope.records.workspace import SUFFIX, Workspace, default_workspace
from painscope.ui.dialogs import show_problem
from painscope.ui.window import Window


def run(paths: list[str]) -> int:
    """A workspace among the paths is opened in place of the default one."""
    app = QApplication(["painscope"])
    app.setApplicationName("Painscope")
    windows: list[Window] = []

    def open_workspace(path: Path) -> None:
        windows.append(Window(Workspace(path)))
        windows[-1].workspace_menu.workspace_chosen.connect(open_workspace)
        windows[-1].show()

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        logging.getLogger("painscope").error("An action failed", exc_info=(kind, error, trace))
        text = (
            str(error)
            if isinstance(error, PainscopeError)
            else f"That did not work ({error!r}). Please report it."
        )
        show_problem(app.activeWindow() or windows[-1], text)

    workspaces = [path for path in paths if path.lower().endswith(SUFFIX)]
    open_workspace(Path(workspaces[0]) if workspaces else default_workspace())
    windows[0].open_paths(path for path in paths if path not in workspaces)
    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: app.closeAllWindows())
    # Python sees a signal only while it runs, and an idle window runs none.
    heartbeat = QTimer(interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return app.exec()
