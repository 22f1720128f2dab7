"""Starts the window."""

import signal

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from painscope.ui.window import Window


def run(paths: list[str]) -> int:
    app = QApplication(["painscope"])
    app.setApplicationName("Painscope")
    window = Window()
    window.show()
    window.open_paths(paths)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    # Python sees a signal only while it runs, and an idle window runs none.
    heartbeat = QTimer(interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return app.exec()
