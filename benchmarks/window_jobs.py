"""The window, on real files and on large constructed workspaces."""

import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from measuring import seconds
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from painscope.core.overlay import Layer
from painscope.editing import edits
from painscope.editing.document import Document
from painscope.editing.stored import finding_of
from painscope.editing.transfer import exported
from painscope.editing.visits import record_of
from painscope.exchange.formats import save_labels
from painscope.records.workspace import Workspace
from painscope.reports.visit_report import write_report
from painscope.ui.window import Window

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from builders import Desk, dog_video, flock_photo, judgement, texture, walking_dog
from clips import encode
from walkers import Walker

APP = QApplication([])


def wait_until(done):
    """Returns the seconds that it took, and the longest stall on the way."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), done() and loop.quit()))
    timer.start()
    loop.exec()
    return ticks[-1] - ticks[0], np.diff(ticks).max()


def rest(length):
    until = time.perf_counter() + length
    return wait_until(lambda: time.perf_counter() > until)


def with_stall(spent, stall):
    return f"{spent:.2f} s; longest stall {1000 * stall:.0f} ms"


@contextmanager
def empty_workspace():
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "a.painscope")) as workspace:
        yield workspace


@contextmanager
def shown(workspace):
    window = Window(workspace)
    window.resize(1366, 740)
    window.show()
    APP.processEvents()
    yield window
    window.close()


def opened(window, path):
    idle = []
    window.analyser.idle.connect(lambda: idle.append(1))
    window.open_paths([path])
    return wait_until(lambda: idle)


def saved(window, action):
    window.statusBar().clearMessage()
    action()
    return wait_until(lambda: window.statusBar().currentMessage().startswith(("Saved", "Imported")))


def analysing_photos(folder):
    with empty_workspace() as workspace, shown(workspace) as window:
        yield "Window: the flock photo, as its first file", with_stall(*opened(window, folder / "flock.jpg"))
        window.workspace_menu.analyse_as(None)
        yield "Window: the same again", with_stall(*opened(window, folder / "flock.jpg"))
        yield "Window: 150 photos", with_stall(*opened(window, folder / "photos"))


def analysing_video(folder):
    with empty_workspace() as workspace, shown(workspace) as window:
        spent, stall = opened(window, folder / "1080p.mp4")
        yield (
            "Window: the 1080p video, as its first file",
            f"{300 / spent:.0f} frames a second; longest stall {1000 * stall:.0f} ms",
        )
        with patch.object(QFileDialog, "getExistingDirectory", lambda *_: str(workspace.path.parent)):
            yield "Window: export its overlay", with_stall(*saved(window, window.files.save_overlay.trigger))
        labels = exported([window.selection.entry.document], confirmed_only=False)
        save_labels(labels, table := workspace.path.with_name("1080pDLC.csv"), "dlc")
        with (
            patch("painscope.ui.dialogs.ask_names", lambda *_: {}),
            patch("painscope.ui.dialogs.confirm", lambda *_: True),
        ):
            yield (
                "Window: import 300 frames of labels",
                with_stall(*saved(window, lambda: window.label_files.import_file(table))),
            )


def playing(folder):
    with empty_workspace() as workspace, shown(workspace) as window:
        opened(window, folder / "1080p.mp4")
        player, canvas, seen = window.viewer.player, window.viewer.canvas, set()
        window.viewer.layers[Layer.HEAT].trigger()
        player.shown.connect(lambda picture: seen.add(picture.index))
        player.toggle()
        wait_until(lambda: not player.playing)
        yield "Playing 1080p with all overlays", f"{len(seen)} of 299 frames shown"

        def go_to(index, pause):
            rest(pause)
            start = time.perf_counter()
            player.step_to(index)
            wait_until(lambda: canvas.picture.index == index)
            canvas.repaint()
            return 1000 * (time.perf_counter() - start)

        def seeks():
            times = [
                go_to(index, 0.05)
                for index in np.random.default_rng(0).permutation(len(player.times))[:30].tolist()
            ]
            return f"median {median(times):.0f} ms, longest {max(times):.0f} ms"

        yield "Seek, with a key frame every 250", seeks()
        go_to(240, 0)
        steps = [go_to(index, 0.03 if index < 239 else 0.8) for index in range(239, 120, -1)]
        yield (
            "Step back, as with the key held down",
            f"median {median(steps):.0f} ms, longest {max(steps):.0f} ms",
        )
        opened(window, folder / "1080p-phone.mp4")
        yield "Seek, with a key frame every 30, as phones record", seeks()


def long_video(_):
    with empty_workspace() as workspace:
        path = encode(workspace.path.with_name("a.mp4"), [np.zeros((64, 64, 3), np.uint8)] * 18_000)
        desk = Desk(
            workspace, path, dog_video(walking_dog(Walker(strides=1200, camera="treadmill", jitter=0.01)))
        )
        with shown(workspace) as window:
            window.corrector.background.stop()  # Only what needs no model is timed.
            window.selection.select(window.library.entries[0])
            yield "Open an analysed 10-minute video", with_stall(*wait_until(lambda: window.editor.subject))

            def move():
                window.corrector.do(
                    edits.place_point(window.editor.subject, "nose", window.editor.subject.points[2, :2] + 1)
                )
                window.repaint()

            yield (
                "Move a point in it: saved, with gait and plots redrawn",
                f"{1000 * seconds(move, 7):.0f} ms",
            )

        def export():
            save_labels(
                exported([Document.load(workspace, desk.recording)], confirmed_only=False),
                path.with_suffix(".csv"),
                "dlc",
            )

        def report():
            write_report(path.with_suffix(".pdf"), record_of(workspace, desk.recording.id))

        yield "Export all its points for DeepLabCut", f"{seconds(export, 1):.1f} s"
        yield (
            "Its PDF",
            f"{seconds(report, 1):.1f} s",
        )


def large_workspace(_):
    with empty_workspace() as workspace:
        photos = [
            flock_photo("", texture(n), [judgement(), judgement(n % 3), judgement(0, 2, 1)])
            for n in range(500)
        ]
        with workspace.database.transaction():
            for number, result in enumerate(photos * 20 + [dog_video(walking_dog())] * 200):
                desk = Desk(
                    workspace, workspace.path.with_name(f"{number}.{'mp4' if result.dogs else 'jpg'}"), result
                )
                workspace.recordings.set_finding(desk.recording.id, finding_of(result))
        start = time.perf_counter()
        with shown(workspace) as window:
            yield "Open a workspace of 10,000 photos and 200 videos", f"{time.perf_counter() - start:.2f} s"
            yield (
                "Its 30,000 faces of one day are ranked, after that",
                with_stall(*wait_until(lambda: window.flock.flock.sightings)),
            )
