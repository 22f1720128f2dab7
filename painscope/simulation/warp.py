"""Puts a limp of known size into a real dog, by warping its head or its pelvis once a stride."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import scipy

from painscope.core.animals import Animal
from painscope.core.geometry import Array
from painscope.core.skeleton import DOG, SPINE
from painscope.findings.gait.gait import Gait
from painscope.media.output import write_video
from painscope.media.video import Video

_HEAD = DOG.indices("nose", "left_eye", "right_eye")
_RADIUS = {"front": 0.5, "back": 0.45}
"""Of the part that moves, in spine lengths."""


def _rises(dog: Animal, limb: str) -> Array:
    """For each frame of the track: 1 in the middle of the limb's stance, -1 half a stride on, 0 with no strides.

    The footfalls are those that Painscope found in the clip as it was, so the side is model-labelled.
    """
    strides, times = dog[Gait].strides, dog.track.times
    side, _, end = limb.partition("_")
    rises = np.zeros(len(times))
    for start, stop, stance in zip(strides["start"], strides["end"], strides[f"{end}_stance"], strict=True):
        rows = (times >= start) & (times < stop)
        rises[rows] = np.cos(2 * np.pi * (times[rows] - start) / (stop - start) - np.angle(stance))
    return np.nan_to_num(rises) * (1 if side == "left" else -1)


def write_limping(source: Path, dog: Animal, limb: str, size: float, path: Path) -> None:
    """`size` is the whole once-a-stride rise and fall, in spine lengths."""
    end = limb.partition("_")[2]
    points = scipy.ndimage.gaussian_filter1d(dog.track.points[..., :2], 1.5, axis=0)
    withers, tail_base = points[:, SPINE].transpose(1, 0, 2)
    spines = np.interp(dog.track.times, dog[Gait].strides["start"], dog[Gait].strides["spine_pixels"])
    middles = points[:, _HEAD].mean(axis=1) if end == "front" else 0.9 * tail_base + 0.1 * withers
    lifts = _rises(dog, limb) * size * spines / 2

    def frames(video: Video) -> Iterator[tuple[float, Array]]:
        rows, columns = np.indices((video.height, video.width), np.float32)
        for frame in video.frames():
            picture = frame.pixels()
            if (row := dog.track.row(frame.index)) is not None:
                apart = np.hypot(columns - middles[row, 0], rows - middles[row, 1]) / (
                    _RADIUS[end] * spines[row]
                )
                from_rows = (rows + lifts[row] * np.exp(-(apart**4))).astype(np.float32)
                picture = cv2.remap(
                    picture, columns, from_rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
                )
            yield frame.time, picture

    with Video(source) as video:
        write_video(path, frames(video), video.width, video.height, 30)
