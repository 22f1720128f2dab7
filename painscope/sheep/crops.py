"""The five normalised crops of Mahmoud et al. 2018, and the level crop of the whole face."""

import numpy as np

from painscope.core.geometry import Array, Crop, box_around, centre
from painscope.core.skeleton import SHEEP_FACE

BETWEEN_EYES = 172
"""Pixels, in the eye and nose crops."""
_EAR_MARGIN = 1.15


def _point(landmarks: Array, name: str) -> Array:
    return landmarks[SHEEP_FACE[name], :2]


def _angle(line: Array) -> float:
    return float(np.arctan2(line[1], line[0]))


def _eye_line(landmarks: Array) -> Array:
    return _point(landmarks, "right_eye") - _point(landmarks, "left_eye")


def feature_crops(landmarks: Array) -> dict[str, Crop]:
    eyes = _eye_line(landmarks)
    scale = max(float(np.linalg.norm(eyes)), 1) / BETWEEN_EYES

    def level(name: str, columns: int, rows: int) -> Crop:
        return Crop(
            box_around(_point(landmarks, name), [columns * scale, rows * scale]), columns, rows, _angle(eyes)
        )

    def ear(left_end: str, right_end: str) -> Crop:
        start, end = _point(landmarks, left_end), _point(landmarks, right_end)
        length = max(float(np.linalg.norm(end - start)), 1) * _EAR_MARGIN
        return Crop(box_around((start + end) / 2, [length, length * 56 / 80]), 80, 56, _angle(end - start))

    return {
        "left_ear": ear("left_ear_tip", "left_ear_root"),
        "right_ear": ear("right_ear_root", "right_ear_tip"),
        "left_eye": level("left_eye", 50, 50),
        "right_eye": level("right_eye", 50, 50),
        "nose": level("nose", 80, 100),
    }


def face_crop(box: Array, landmarks: Array, pixels: int) -> Crop:
    """The whole face with its eyes level. In a profile the eyes coincide and set no angle."""
    eyes = _eye_line(landmarks)
    trust = np.clip(8 * np.linalg.norm(eyes) / max(box[2:].max(), 1) - 1, 0, 1)
    turn = float(trust * np.clip(_angle(eyes), -0.7, 0.7))
    return Crop(box_around(centre(box), 1.1 * box[2:].max()), pixels, pixels, turn)
