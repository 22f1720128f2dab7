"""Builds results with known findings, for tests of what is done with them."""

import numpy as np

from painscope.core.geometry import frame_box
from painscope.core.results import Result
from painscope.core.scale import FEATURES
from painscope.core.sheep import Face, Judgement
from painscope.media.thumbnails import portrait, scene

LANDMARKS = np.array([[0, 20], [25, 20], [30, 35], [70, 35], [75, 20], [100, 20], [50, 80], [50, 92]], float)


def texture(seed, height=300, width=400):
    return (
        np.random.default_rng(seed)
        .integers(0, 255, (height // 20, width // 20, 3), np.uint8)
        .repeat(20, 0)
        .repeat(20, 1)
    )


def judgement(left_ear=0, right_ear=0, left_eye=0, right_eye=0, nose=0, probability=0.01, **others):
    scores = dict(zip(FEATURES, (left_ear, right_ear, left_eye, right_eye, nose), strict=True))
    return Judgement(scores, probability=probability, **others)


def face(verdict=None, x=10, picture=None):
    box = np.array([x, 50, 100, 100.0])
    landmarks = np.column_stack([LANDMARKS + box[:2], np.ones(8)])
    return Face(
        box,
        0.9,
        landmarks,
        box,
        verdict or judgement(),
        portrait(texture(0) if picture is None else picture, box),
    )


def flock_photo(path, picture, verdicts, faceless=0):
    faces = [face(verdict, 10 + 120 * number, picture) for number, verdict in enumerate(verdicts)]
    bodies = np.tile(frame_box(picture) / 4, (faceless, 1))
    return Result(
        str(path), species="sheep", width=400, height=300, faces=faces, faceless=bodies, scene=scene(picture)
    )
