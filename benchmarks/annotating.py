"""Counts the inputs with which a scripted annotator, who knows the truth, brings a video to PCK 99.

python benchmarks/annotating.py [VIEW:SEED:NEAR...]

Each video is 300 rendered frames of a constructed dog. Going to a frame is one input, and a drag is one. The
annotator goes to the frame with most wrong points and drags each, once with carrying and once without.
It reads PAINSCOPE_DATA, and keeps the videos if PAINSCOPE_INPUTS names a folder.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from painscope.core.geometry import side
from painscope.editing import edits
from painscope.editing.carry import follow_points, suggest
from painscope.editing.document import Document
from painscope.editing.stored import analyse_in
from painscope.editing.subject import Subject
from painscope.findings.gait.gait import Kind, View
from painscope.records.workspace import Workspace
from painscope.simulation.body import keypoints
from painscope.simulation.clips import RATE, Scene
from painscope.simulation.walker import Lameness

FRAMES, TARGET = 300, 0.99
SCENES = ["side:21:0.1", "oblique:22:0.1"]
"""The last number is how near a right point is, in box sides. Carrying was tuned on seeds 1, 2, 11 and 12."""


class LongScene(Scene):
    times = np.arange(FRAMES) / RATE


def wrong_points(document, truth, near):
    """Frames x points. A frame without the dog has every point wrong."""
    track, wrong = document.result.animals[0].track, np.ones(truth.shape[:2], bool)
    errors = np.linalg.norm(track.points[..., :2] - truth[track.indices], axis=2)
    wrong[track.indices] = errors > near * side(track.boxes)[:, None]
    return wrong


def inputs_by_hand(wrong):
    """Visits and drags. No other order of frames needs fewer."""
    drags = max(0, int(wrong.sum()) - int((1 - TARGET) * wrong.size))
    return int(np.searchsorted(np.cumsum([0, *sorted(wrong.sum(axis=1), reverse=True)]), drags)), drags


def inputs_with_carrying(document, truth, near):
    def subject():
        return Subject.of(document, document.result.animals[0], frame)

    visits = drags = 0
    while 1 - (wrong := wrong_points(document, truth, near)).mean() < TARGET:
        # Among equals, the frame in the middle of the most wrong points.
        around = np.convolve(wrong.sum(axis=1), np.hanning(21), "same")
        frame, visits = int(np.lexsort([around, wrong.sum(axis=1)])[-1]), visits + 1
        if subject() is None:
            raise SystemExit(f"The dog is not found in frame {frame}.")
        names = [subject().skeleton.names[point] for point in np.flatnonzero(wrong[frame])]
        for name, at in zip(names, truth[frame, wrong[frame]], strict=True):
            document, drags = document.after(edits.place_point(subject(), name, at).changes), drags + 1
        document = document.after(suggest(subject(), follow_points(subject(), names)).changes)
    return visits, drags


def analysed(view, seed, folder):
    data = Path(os.environ.get("PAINSCOPE_DATA", "../shared/data"))
    scene = LongScene(data, int(seed), View(view), Lameness(), Kind.TROT)
    if not (path := folder / f"{view}-{seed}.mp4").exists():
        scene.write(path)
    with Workspace(folder / "annotating.painscope") as workspace:
        analyse_in(workspace, str(path), "dog")
        document = Document.load(workspace, workspace.recordings.register(path))
    return document, scene.camera.project(keypoints(scene.motion.joints))


def main(names):
    print("| Video | Right within | PCK at first | By hand: inputs (drags) | With carrying | Share |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for view, seed, near in (name.split(":") for name in names):
            document, truth = analysed(view, seed, Path(os.environ.get("PAINSCOPE_INPUTS", scratch)))
            wrong = wrong_points(document, truth, float(near))
            by_hand, carried = inputs_by_hand(wrong), inputs_with_carrying(document, truth, float(near))
            counts = " | ".join(f"{sum(one)} ({one[1]})" for one in (by_hand, carried))
            share = f"{sum(carried) / sum(by_hand):.0%}" if sum(by_hand) else ""
            print(f"| {view} | {near} | {100 - 100 * wrong.mean():.1f} | {counts} | {share} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or SCENES)
