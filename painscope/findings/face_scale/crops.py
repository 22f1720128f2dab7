"""The five normalised crops of Mahmoud et al. 2018, and the level crop of the whole face."""

import math

import numpy as np

from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.core.scale import Scale
from painscope.core.skeleton import SHEEP_FACE, Skeleton
from painscope.core.species import SHEEP_SCALE


def _point(landmarks: Array, name: str) -> Array:
    return landmarks[SHEEP_FACE[name], :2]


def _angle(line: Array) -> float:
    return float(np.arctan2(line[1], line[0]))


def _eye_line(landmarks: Array) -> Array:
    return _point(landmarks, "right_eye") - _point(landmarks, "left_eye")


def feature_crops(
    landmarks: Array, skeleton: Skeleton = SHEEP_FACE, scale: Scale = SHEEP_SCALE
) -> dict[str, Crop]:
    crops = {}
    for name, feature in scale.features.items():
        start, end = landmarks[skeleton.indices(*feature.along), :2]
        size = np.divide(feature.pixels, feature.pixels[0]) * feature.width * max(math.dist(start, end), 1)
        middle = landmarks[skeleton.indices(*feature.at), :2].mean(axis=0)
        crops[name] = Crop(box_around(middle, size), *feature.pixels, _angle(end - start))
    return crops


def face_crop(box: Array, landmarks: Array, pixels: int) -> Crop:
    """The whole face with its eyes level. In a profile the eyes coincide and set no angle."""
    eyes = _eye_line(landmarks)
    trust = np.clip(8 * np.linalg.norm(eyes) / max(box[2:].max(), 1) - 1, 0, 1)
    turn = float(trust * np.clip(_angle(eyes), -0.7, 0.7))
    return Crop(box_around(centre(box), 1.1 * box[2:].max()), pixels, pixels, turn)
