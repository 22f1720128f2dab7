"""Walks a new farmer, vet and annotator through the real window, and takes the manual's pictures.

    xvfb-run -s "-screen 0 1366x768x24" python docs/screenshots.py [FOLDER] [light|dark]

It reads PAINSCOPE_DATA, and needs xdotool for the keys and pdftoppm for the printed pages. With a FOLDER, every
step is kept there, and docs/images is left alone.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from painscope.records.workspace import Workspace
from painscope.reports.fonts import shipped_font
from painscope.ui.themes import use_theme
from painscope.ui.window import Window

DATA = Path(os.environ.get("PAINSCOPE_DATA", "../shared/data")).resolve()
IN_THE_MANUAL = ("sheep", "flock", "catch-list", "inspector", "dog", "correcting", "models")
FOLDER = Path(sys.argv[1]) if sys.argv[1:] else None


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def keys(*names):
    for name in names:
        subprocess.run(["xdotool", "key", name], check=True)
        wait(250)


def shoot(name, widget):
    wait(900)
    if FOLDER:
        QApplication.primaryScreen().grabWindow(0).save(str(FOLDER / f"{name}.png"))
    elif name in IN_THE_MANUAL:
        widget.grab().save(str(Path(__file__).parent / f"images/{name}.jpg"), quality=82)


def open_and_wait(window, paths):
    window.open_paths(paths)
    wait(1000)
    while not all(entry.finished for entry in window.library.entries):
        wait(100)


def printed(window, name, key):
    pdf = window.library.workspace.path.with_name(f"{name}.pdf")
    with patch.object(QFileDialog, "getSaveFileName", lambda *_: (str(pdf), "")):
        keys(key)
        wait(2000)
    assert pdf.exists(), f"{key} saved nothing"
    if FOLDER:
        subprocess.run(["pdftoppm", "-png", "-r", "70", "-singlefile", pdf, FOLDER / name], check=True)


def farmer(window):
    shoot("empty", window)
    open_and_wait(window, sorted((DATA / "flocks/images").iterdir())[:48])
    shoot("after-opening", window)
    # A photo taken as the guide says: most of its sheep are judged.
    window.selection.select(
        max(window.library.entries, key=lambda entry: 2 * entry.result.sheep_judged - entry.result.sheep_seen)
    )
    window.tabs.show_view(window.viewer)
    for name in ("sheep", "flock", "catch-list", "inspector"):
        shoot(name, window)
        keys("ctrl+Next")
    printed(window, "printed-catch-list", "ctrl+p")


def vet(window):
    # The manual may show one clip only, and that dog does not walk.
    open_and_wait(window, [DATA / "dog-videos" / ("03.mp4" if FOLDER else "sit-lie.avi")])
    window.viewer.player.step_to(20 if FOLDER else 100)
    shoot("dog", window)
    window.panel.patient.name.setFocus()
    keys(*"Rex", "Return")
    printed(window, "printed-visit", "ctrl+shift+p")
    window.tabs.show_view(window.patients)
    shoot("patient", window)


def annotator(window):
    open_and_wait(window, [DATA / "dog-videos/sit-lie.avi"])
    window.viewer.player.step_to(100)
    keys("e", *["period"] * 7, "shift+Left")
    shoot("correcting", window)
    keys("Return", "alt+f")
    shoot("menu", window)
    keys("Escape", "Escape", "ctrl+m")
    shoot("models", window.models)
    window.models.tabs.setCurrentIndex(1)
    window.models.learning.start.click()
    wait(6000)
    shoot("learning", window.models)
    window.models.close()
    window.menus.about.trigger()
    shoot("about", window)


def main():
    app = QApplication([])
    app.setFont(shipped_font())
    use_theme(sys.argv[2] if sys.argv[2:] else "light")
    for user in (farmer, vet, annotator):
        with TemporaryDirectory() as scratch, Workspace(Path(scratch, "Example.painscope")) as workspace:
            os.environ["PAINSCOPE_HOME"] = scratch
            workspace.set_setting("author", "Example")
            window = Window(workspace)
            window.setGeometry(app.primaryScreen().geometry())
            window.show()
            window.activateWindow()
            user(window)
            window.close()


if __name__ == "__main__":
    main()
