"""The five normalised crops of Mahmoud et al. 2018, and the level crop of the whole face."""

import math

import numpy as np

from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.core.scale import Scale
from painscope.core.skeleton import SHEEP_FACE, Skeleton
from painscope.core.species import SHEEP_SCALE

_PROFILE_WIDTHS = {"left_eye": 0.22, "right_eye": 0.22, "nose": 0.25}
"""In face sizes."""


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


def profile_crops(box: Array, landmarks: Array) -> dict[str, Crop]:
    """A sheep's eyes and nose from the side, where the eyes coincide and so give them no size or angle."""
    crops = {}
    for name, share in _PROFILE_WIDTHS.items():
        pixels = SHEEP_SCALE.features[name].pixels
        size = np.divide(pixels, pixels[0]) * share * box[2:].max()
        crops[name] = Crop(box_around(_point(landmarks, name), size), *pixels)
    return crops


def face_crop(box: Array, landmarks: Array, pixels: int) -> Crop:
    """The whole face with its eyes level. In a profile the eyes coincide and set no angle."""
    eyes = _eye_line(landmarks)
    trust = np.clip(8 * np.linalg.norm(eyes) / max(box[2:].max(), 1) - 1, 0, 1)
    turn = float(trust * np.clip(_angle(eyes), -0.7, 0.7))
    return Crop(box_around(centre(box), 1.1 * box[2:].max()), pixels, pixels, turn)
