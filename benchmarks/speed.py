"""Times Painscope beside the dog paper's stack: python benchmarks/speed.py [DATA]"""

import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

import painscope
from painscope.media.output import write_video
from painscope.media.photos import read_photo
from painscope.media.video import Video
from painscope.records.workspace import Workspace
from painscope.training.datasets import read_labels

RUNS = 3


def seconds(work):
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def report(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def command(*arguments):
    return lambda: subprocess.run(
        [sys.executable, "-m", "painscope", *arguments], check=True, capture_output=True
    )


def in_window(path):
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from painscope.ui.window import Window

    app = QApplication.instance() or QApplication([])
    workspace = Workspace(path.with_name(f"{path.stem}.painscope"))
    window, loop, timer, ticks = Window(workspace), QEventLoop(), QTimer(interval=2), []
    window.show()
    app.processEvents()
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    window.analyser.idle.connect(loop.quit)
    timer.start()
    window.open_paths([path])
    loop.exec()
    window.close()
    return ticks[-1] - ticks[0], np.diff(ticks).max()


def dog_video(data, folder):
    path = folder / "dog.mp4"
    with Video(data / "dog-videos/15.mp4") as video:
        frames = ((frame.time, cv2.resize(frame.pixels(), (1920, 1080))) for frame in video.frames())
        write_video(path, frames, 1920, 1080, 30)
        count = len(video)
    assert len(painscope.analyse(path).dogs[0].track) == count
    ours = count / seconds(lambda: painscope.analyse(path))
    report("Dog video, 1080p, 10 s: Python", f"{ours:.0f} frames a second")
    whole_command = seconds(command("analyse", str(path), "--json", "-"))
    report("The same: command line, from a cold start", f"{count / whole_command:.0f} frames a second")
    spent, stall = in_window(path)
    report("The same: window", f"{count / spent:.0f} frames a second; longest stall {1000 * stall:.0f} ms")
    return path, ours


def paper_stack(path, ours, count=15):
    from paper_stack import PaperStack

    for flip_test in (True, False):
        stack = PaperStack(flip_test)

        def run(stack=stack):
            with Video(path) as video:
                for frame in islice(video.frames(), count):
                    stack(frame.pixels())

        theirs = count / seconds(run)
        name = f"The same: YOLOv5s and HRNet-W32 in torch, {'with' if flip_test else 'without'} the flip test"
        report(name, f"{theirs:.1f} frames a second; ours is {ours / theirs:.1f} times that")


def flock_photo(data, folder):
    photos = [photo for photo in read_labels(data / "sheep-faces/val.json") if photo.box[2] > photo.box[3]]
    tiles = [cv2.resize(read_photo(photo.path), (1333, 1000)) for photo in photos[::3][:9]]
    path = folder / "flock.jpg"
    Image.fromarray(np.vstack([np.hstack(tiles[row : row + 3]) for row in (0, 3, 6)])).save(path, quality=90)
    faces = len(painscope.analyse(path).faces)
    report(
        f"Flock photo, 12 megapixels, {faces} faces: Python",
        f"{seconds(lambda: painscope.analyse(path)):.2f} s",
    )
    report("The same: command line, from a cold start", f"{seconds(command('analyse', str(path))):.1f} s")
    spent, stall = in_window(path)
    report("The same: window", f"{spent:.2f} s; longest stall {1000 * stall:.0f} ms")
    flocks = sorted(photo.path for photo in read_labels(data / "flocks/val.json"))
    each = seconds(lambda: list(painscope.analyse_all(flocks))) / len(flocks)
    report("The photos of `flocks` val, 1024 pixels: Python", f"{each:.2f} s each")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    data = Path(sys.argv[1] if sys.argv[1:] else os.environ.get("PAINSCOPE_DATA", "../shared/data"))
    print("| Job | Speed |\n|---|---|")
    report("`painscope --help`", f"{seconds(command('--help')):.2f} s")
    with TemporaryDirectory() as scratch:
        flock_photo(data, Path(scratch))
        paper_stack(*dog_video(data, Path(scratch)))


if __name__ == "__main__":
    main()
