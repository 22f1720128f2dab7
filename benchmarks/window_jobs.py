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
from painscope.editing.document import Document
from painscope.editing.stored import listing_of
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
    """Returns the seconds that it took, and the longest stall on the way.

    A stall is the main thread's own processor time between two turns of its loop, so other programs' load
    does not count. Nor does waiting for a lock or the disk.
    """
    loop, timer, start, ticks = QEventLoop(), QTimer(interval=2), time.perf_counter(), [time.thread_time()]
    timer.timeout.connect(lambda: (ticks.append(time.thread_time()), done() and loop.quit()))
    timer.start()
    loop.exec()
    return time.perf_counter() - start, np.diff(ticks).max()


def settled(window, action):
    """Until it has been done, and no job is left."""
    QTimer.singleShot(0, action)
    return wait_until(lambda: not window.session.jobs.unfinished)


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
    return settled(window, lambda: window.open_paths([path]))


def analysing_photos(folder):
    with empty_workspace() as workspace, shown(workspace) as window:
        yield "Window: the flock photo, as its first file", with_stall(*opened(window, folder / "flock.jpg"))
        yield "Window: the same again", with_stall(*settled(window, lambda: window.files.analyse_as(None)))
        yield "Window: 150 photos", with_stall(*opened(window, folder / "photos"))


def analysing_video(folder):
    with empty_workspace() as workspace, shown(workspace) as window:
        spent, stall = opened(window, folder / "1080p.mp4")
        yield (
            "Window: the 1080p video, as its first file",
            f"{300 / spent:.0f} frames a second; longest stall {1000 * stall:.0f} ms",
        )
        with patch.object(QFileDialog, "getExistingDirectory", lambda *_: str(workspace.path.parent)):
            yield (
                "Window: export its overlay",
                with_stall(*settled(window, window.files.save_overlay.trigger)),
            )
        labels = exported([window.session.selection.entry.document], confirmed_only=False)
        save_labels(labels, table := workspace.path.with_name("1080pDLC.csv"), "dlc")
        with (
            patch("painscope.ui.shell.dialogs.ask_names", lambda *_: {}),
            patch("painscope.ui.shell.dialogs.confirm", lambda *_: True),
        ):
            yield (
                "Window: import 300 frames of labels",
                with_stall(*settled(window, lambda: window.label.files.import_file(table))),
            )


def playing(folder):
    with empty_workspace() as workspace, shown(workspace) as window:
        opened(window, folder / "1080p.mp4")
        player, canvas, seen = window.viewer.player, window.viewer.canvas, set()
        window.dog.layers[Layer.HEAT].trigger()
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
            session = window.session
            yield (
                "Open an analysed 10-minute video",
                with_stall(
                    *settled(window, lambda: window.label.shell.open_entry(session.library.entries[0]))
                ),
            )
            settled(window, lambda: window.go("label"))

            def move():
                """As a drag ends. It is timed by the main thread's own clock, which other jobs do not move."""
                canvas, start = window.viewer.canvas, time.thread_time()
                canvas.point_moved.emit(canvas.subject.points[canvas.point, :2] + 1)
                window.repaint()
                assert not session.editing.history.unsaved and canvas.subject.marks[canvas.point]
                return 1000 * (time.thread_time() - start)

            def moves():
                times = [move() for _ in range(7)]
                return f"median {median(times):.0f} ms, longest {max(times):.0f} ms"

            yield "Move a point in it: saved and drawn", moves()
            yield (
                "Its gait is derived again, after that",
                with_stall(*wait_until(lambda: not session.library.underived)),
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


def fill(workspace, photos, videos):
    scenes = [
        flock_photo("", texture(n), [judgement(), judgement(n % 3), judgement(0, 2, 1)]) for n in range(500)
    ]
    with workspace.database.transaction():
        flock = workspace.flocks.named("Constructed")
        for number, result in enumerate(scenes * (photos // 500) + [dog_video(walking_dog())] * videos):
            desk = Desk(
                workspace, workspace.path.with_name(f"{number}.{'mp4' if result.dogs else 'jpg'}"), result
            )
            workspace.recordings.set_listing(desk.recording.id, listing_of(result))
            if not result.dogs:
                workspace.flocks.add(flock, desk.recording.id)


def large_flock(_):
    with empty_workspace() as workspace:
        fill(workspace, 1000, 0)
        with shown(workspace) as window:
            page, flocks = window.flocks, window.session.flocks
            steps = {
                "Open a check of 3,000 faces": lambda: window.go("flocks"),
                "Mark one of them fine": lambda: flocks.mark([page.cards.items[0].key], "fine"),
                "Show those with no signs": lambda: page.tabs.choose("no signs"),
                "Set the flock's kind of ears": lambda: flocks.set_ears("upright"),
                "Undo that": window.undo.trigger,
                "Open one sheep": lambda: page.cards.opened.emit(page.cards.items[0]),
                "Switch the theme": lambda: window.settings.theme.choose("dark"),
            }
            for title, step in steps.items():
                yield title, with_stall(*settled(window, step))


def large_workspace(_):
    with empty_workspace() as workspace:
        fill(workspace, 10_000, 200)
        start = time.perf_counter()
        with shown(workspace) as window:
            yield "Open a workspace of 10,000 photos and 200 videos", f"{time.perf_counter() - start:.2f} s"
            yield (
                "Its 30,000 faces of one day are ranked, after that",
                with_stall(*settled(window, lambda: window.go("flocks"))),
            )
