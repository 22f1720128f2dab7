"""Analysis through Python and the command line."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from inputs import with_key_frames
from measuring import command, peak_megabytes, seconds

import painscope
from painscope.findings.clip_pain.pain import Pain
from painscope.media.video import Video
from painscope.reports.overlays import export_overlay

ON_SCREEN = """
import os, sys
from PySide6.QtWidgets import QMainWindow
QMainWindow.paintEvent = lambda *_: os._exit(0)
from painscope.cli import main
main()
"""


def start(folder):
    yield "`painscope --help`", f"{seconds(command('--help')):.2f} s"
    shown = seconds(
        lambda: subprocess.run([sys.executable, "-c", ON_SCREEN], check=True, capture_output=True, timeout=20)
    )
    yield "Window on screen, from a cold start", f"{shown:.2f} s"
    yield (
        "First result of the flock photo, from a cold command line",
        f"{seconds(command('analyse', folder / 'flock.jpg')):.1f} s",
    )


def rate(path, runs=3):
    result = painscope.analyse(path)
    assert len(result.dogs[0].track) > 0.95 * result.frame_count and result.dogs[0][Pain].clips
    return result.frame_count / seconds(lambda: painscope.analyse(path), runs)


def dog_video(folder):
    path = folder / "1080p.mp4"
    yield "Dog video, 1080p, 10 s: Python", f"{rate(path):.0f} frames a second"
    yield (
        "The same: cold command line, with JSON",
        f"{300 / seconds(command('analyse', path, '--json', '-'), 1):.0f} frames a second",
    )


def decoded(path):
    with Video(path) as video:
        return sum(1 for _ in video.frames())


def dog_video_4k(folder):
    path = folder / "4k.mp4"
    ours, alone = rate(path, 1), decoded(path) / seconds(lambda: decoded(path), 1)
    yield "Dog video, 4K: Python", f"{ours:.0f} frames a second; decoding alone {alone:.0f}"


def flock(folder):
    path, times = folder / "flock.jpg", {}
    for engine in ("default", "paper"):
        faces = len(painscope.analyse(path, "sheep", engine=engine).faces)
        times[engine] = seconds(lambda engine=engine: painscope.analyse(path, "sheep", engine=engine), 5)
        yield (
            f"Flock photo, 12 megapixels, {faces} faces found: Python, {engine} engine",
            f"{times[engine]:.2f} s",
        )
    yield "The default engine's speed over the paper's", f"{times['paper'] / times['default']:.1f} times"
    yield (
        "150 photos of `flocks`: cold command line",
        f"{seconds(command('analyse', folder / 'photos'), 1) / 150:.2f} s each",
    )


def _growth(name, small, large):
    times, peaks = [], []
    for paths in (small, small, large):
        times.append(seconds(lambda paths=paths: sum(1 for _ in painscope.analyse_all(paths)), 1))
        peaks.append(peak_megabytes())
    yield (
        f"Ten times the {name}",
        f"{times[2] / times[1]:.1f} times the time; {peaks[2] - peaks[1]:.0f} MB more",
    )


def more_frames(folder):
    return _growth("frames, 150 to 1,500", folder / "1080p-short.mp4", folder / "1080p-long.mp4")


def more_faces(folder):
    return _growth("faces, 10 to 100", folder / "flock.jpg", folder / "crowd.jpg")


def more_photos(folder):
    photos = sorted((folder / "photos").iterdir())[:15]
    return _growth("photos, 15 to 150", photos, photos * 10)


def overlay(folder):
    result = painscope.analyse(path := folder / "1080p.mp4")
    with TemporaryDirectory() as scratch:
        ours, plain = (
            seconds(lambda: export_overlay(result, Path(scratch)), 1),
            seconds(lambda: with_key_frames(path, Path(scratch, "plain.mp4")), 1),
        )
    yield (
        "Export an overlay video, 1080p, 10 s",
        f"{ours:.1f} s; {ours / plain:.2f} times decoding and encoding alone",
    )


def older_processor(folder):
    """AVX2 alone: no AVX-512, VNNI or bf16 in the runtime or OpenCV."""
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "OPENCV_CPU_DISABLE": "AVX512_SKX"}
    files, found = (
        [folder / "1080p.mp4", folder / "flock.jpg", *sorted((folder / "photos").iterdir())[:60]],
        [],
    )
    for environment in (None, older):
        began = time.perf_counter()
        found.append(json.loads(command("analyse", *files, "--json", "-", env=environment)())["results"])
        yield (
            f"A video and 61 photos, cold, {'with AVX2 alone' if environment else 'with AVX-512 VNNI'}",
            f"{time.perf_counter() - began:.0f} s",
        )
    points = [
        np.array([list(frame["keypoints"].values()) for frame in one[0]["dogs"][0]["frames"]])
        for one in found
    ]
    apart = np.linalg.norm((points[0] - points[1])[..., :2], axis=2)
    apart /= np.sqrt([np.prod(frame["box"][2:]) for frame in found[0][0]["dogs"][0]["frames"]])[:, None]
    limbs = [one[0]["dogs"][0]["gait"]["uneven_limb"] for one in found]
    yield (
        "Their dog",
        f"points a median of {np.median(apart):.1%} of its size apart; the same limb: {limbs[0] == limbs[1]}",
    )
    pairs = [
        [
            {(one["level"], one["worth_a_look"])}
            for one in (
                face,
                min(b["faces"], key=lambda other: np.abs(np.subtract(other["box"], face["box"])).sum()),
            )
        ]
        for a, b in zip(*found, strict=True)
        if b["faces"]
        for face in a["faces"]
    ]
    verdicts = [
        {
            "unjudged"
            if level == "not_assessable"
            else "green"
            if level == "none" and not look
            else "flagged"
            for level, look in a | b
        }
        for a, b in pairs
    ]
    crossed, changed = (
        sum(map(test, verdicts)) for test in ({"green", "flagged"}.__eq__, lambda both: len(both) > 1)
    )
    yield f"Their {len(pairs)} faces", f"{changed} verdicts differ; {crossed} between green and flagged"
