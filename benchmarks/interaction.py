"""Times the window on large, constructed workspaces: python benchmarks/interaction.py"""

import os
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from painscope.editing import edits
from painscope.editing.stored import finding_of
from painscope.records.workspace import Workspace
from painscope.ui.window import Window

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from builders import Desk, dog_video, flock_photo, judgement, texture, walking_dog
from clips import encode
from walkers import Walker


def wait_until(done):
    """Returns the seconds that it took, and the longest stall on the way."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), done() and loop.quit()))
    timer.start()
    loop.exec()
    return ticks[-1] - ticks[0], np.diff(ticks).max()


def milliseconds(work, times=9):
    spent = []
    for number in range(times):
        start = time.perf_counter()
        work(number)
        spent.append(1000 * (time.perf_counter() - start))
    return f"{median(spent):.0f} ms"


def correction(folder, seconds):
    with Workspace(folder / f"{seconds}.painscope") as workspace:
        path = encode(folder / f"{seconds}.mp4", [np.zeros((64, 64, 3), np.uint8)] * 30 * seconds)
        Desk(
            workspace,
            path,
            dog_video(walking_dog(Walker(strides=2 * seconds, camera="treadmill", jitter=0.01))),
        )
        window = Window(workspace)
        window.corrector.background.stop()  # Only what needs no model is timed.
        window.show()
        window.selection.select(window.library.entries[0])
        wait_until(lambda: window.editor.subject)

        def move(number):
            window.corrector.do(
                edits.place_point(window.editor.subject, "nose", np.array([1100.0 + number, 1100]))
            )
            window.repaint()

        print(
            f"| A point moved in a video of {seconds} s: saved, with gait and plots redrawn | {milliseconds(move)} |"
        )
        window.close()


def flock(folder, photos=2000):
    with Workspace(folder / "flock.painscope") as workspace:
        with workspace.database.transaction():
            for number in range(photos):
                result = flock_photo(
                    "", texture(number), [judgement(), judgement(number % 3), judgement(0, 2, 1)]
                )
                desk = Desk(workspace, folder / f"{number}.jpg", result)
                workspace.recordings.set_finding(desk.recording.id, finding_of(result))
        start, window = time.perf_counter(), Window(workspace)
        window.show()
        print(f"| A workspace of {photos:,} photos: window open | {time.perf_counter() - start:.1f} s |")
        spent, stall = wait_until(lambda: window.flock.flock.sightings)
        print(
            f"| Its {3 * photos:,} faces ranked | {spent:.1f} s more; longest stall {1000 * stall:.0f} ms |"
        )
        window.tabs.show_view(window.flock.overview)
        QApplication.processEvents()
        bar = window.flock.overview.grid.verticalScrollBar()
        scroll = milliseconds(lambda number: (bar.setValue(bar.maximum() * number // 9), window.repaint()))
        print(f"| A jump to another page of them | {scroll} |")
        window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    print("| Job | Time |\n|---|---|")
    with TemporaryDirectory() as scratch:
        for length in (30, 600):
            correction(Path(scratch), length)
        flock(Path(scratch))
