"""Puts a limp of known size into a real dog, by warping its head or its pelvis once a stride."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import scipy

from painscope.core.animals import Animal
from painscope.core.geometry import Array
from painscope.core.skeleton import FACE_POINTS, SPINE
from painscope.findings.gait.gait import Gait
from painscope.media.output import write_video
from painscope.media.video import Video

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


def _pulls(dog: Animal, limb: str, size: float) -> dict[int, tuple[Array, float, float]]:
    """By frame: the middle of the part that moves, its radius and its lift, in pixels."""
    end, strides = limb.partition("_")[2], dog[Gait].strides
    points = scipy.ndimage.gaussian_filter1d(dog.track.points[..., :2], 1.5, axis=0)
    withers, tail_base = points[:, SPINE].transpose(1, 0, 2)
    order = np.argsort(strides["start"])
    spines = np.interp(dog.track.times, strides["start"][order], strides["spine_pixels"][order])
    middles = points[:, FACE_POINTS].mean(axis=1) if end == "front" else 0.9 * tail_base + 0.1 * withers
    pulls = zip(middles, _RADIUS[end] * spines, _rises(dog, limb) * size * spines / 2, strict=True)
    return dict(zip(dog.track.indices.tolist(), pulls, strict=True))


def write_limping(source: Path, tracks: list[Animal], limb: str, size: float, path: Path) -> None:
    """`tracks` are all those of one dog. `size` is the whole once-a-stride rise and fall, in spine lengths."""
    pulls = {index: pull for dog in tracks for index, pull in _pulls(dog, limb, size).items()}

    def frames(video: Video) -> Iterator[tuple[float, Array]]:
        rows, columns = np.indices((video.height, video.width), np.float32)
        for frame in video.frames():
            picture = frame.pixels()
            if frame.index in pulls:
                (x, y), radius, lift = pulls[frame.index]
                from_rows = (rows + lift * np.exp(-((np.hypot(columns - x, rows - y) / radius) ** 4))).astype(
                    np.float32
                )
                picture = cv2.remap(
                    picture, columns, from_rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
                )
            yield frame.time, picture

    with Video(source) as video:
        write_video(path, frames(video), video.width, video.height, 30)
