"""Makes the pictures in docs/images from the real window: python docs/screenshots.py [DATA]"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from painscope.records.workspace import Workspace
from painscope.ui.window import Window

IMAGES = Path(__file__).parent / "images"


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def open_and_wait(window, paths):
    window.open_paths(paths)
    wait(1000)
    while not all(entry.finished for entry in window.library.entries):
        wait(100)


def shoot(window, name, view):
    window.tabs.show_view(view)
    wait(1200)
    window.grab().save(str(IMAGES / f"{name}.jpg"), quality=82)


def main():
    data = Path(sys.argv[1] if sys.argv[1:] else os.environ.get("PAINSCOPE_DATA", "../shared/data"))
    IMAGES.mkdir(exist_ok=True)
    _app = QApplication([])
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "Example.painscope")) as workspace:
        workspace.set_setting("author", "Example")
        window = Window(workspace)
        window.resize(1366, 740)
        window.show()
        open_and_wait(window, [data / "dog-videos/sit-lie.avi"])
        window.viewer.player.step_to(100)
        shoot(window, "dog", window.viewer)
        window.editor.toggle.trigger()
        window.editor.choose_point(7)
        window.editor.groups["Points"][4].trigger()
        shoot(window, "correcting", window.viewer)
        window.editor.toggle.trigger()
        open_and_wait(window, sorted((data / "flocks/images").iterdir())[:48])
        window.selection.select(max(window.library.entries, key=lambda entry: entry.result.sheep_judged))
        views = (window.viewer, window.flock.overview, window.flock.catch, window.inspector)
        for name, view in zip(("sheep", "flock", "catch-list", "inspector"), views, strict=True):
            shoot(window, name, view)
        window.close()


if __name__ == "__main__":
    main()
