"""Whether a face's picture is good enough to judge."""

import cv2
import numpy as np

from painscope.core.geometry import Array, contains, frame_box
from painscope.core.sheep import Face, Obstacle
from painscope.core.skeleton import SHEEP_FACE
from painscope.core.species import FEATURES
from painscope.media.crops import cut
from painscope.sheep.crops import face_crop

MIN_PIXELS = 56
"""Along the longer side of the face's box."""
MIN_BRIGHTNESS = 40
"""Of 255, in the brightest part of the face: a black sheep in daylight has its highlights."""
MIN_SHARPNESS = 0.29
"""That of a typical face reduced to about 50 pixels."""
MIN_FACE_CONFIDENCE = 0.7
_MIN_LANDMARK_CONFIDENCE = 0.25
_PIXELS = 98
_MIDDLE = np.s_[18:80, 24:74]


def obstacle(picture: Array, face: Face) -> Obstacle | None:
    if face.box[2:].max() < MIN_PIXELS:
        return Obstacle.TOO_SMALL
    grey = grey_face(picture, face)
    if np.percentile(grey[_MIDDLE], 95) < MIN_BRIGHTNESS:
        return Obstacle.DARK
    if sharpness(grey) < MIN_SHARPNESS:
        return Obstacle.BLURRED
    return Obstacle.UNCERTAIN_FACE if face.confidence < MIN_FACE_CONFIDENCE else None


def grey_face(picture: Array, face: Face) -> Array:
    grey = cv2.cvtColor(cut(picture, face_crop(face.box, face.landmarks, 2 * _PIXELS)), cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey.astype(np.float32), (_PIXELS, _PIXELS), interpolation=cv2.INTER_AREA)


def sharpness(grey: Array) -> float:
    """Fine detail over coarse, so that the face's contrast does not count."""
    blurs = [cv2.GaussianBlur(grey, (0, 0), sigma)[_MIDDLE] for sigma in (0.5, 1, 2, 4)]
    return float((blurs[0] - blurs[1]).std() / ((blurs[2] - blurs[3]).std() + 1e-3))


def out_of_sight(picture: Array, face: Face) -> dict[str, bool]:
    """The features whose landmark is not to be seen, and for each whether the photo's edge is the cause."""
    frame, margin = frame_box(picture), 0.05 * face.box[2:].max()
    room = np.array([margin, margin, -2 * margin, -2 * margin])
    hidden = {}
    for feature, part in FEATURES.items():
        *place, confidence = face.landmarks[SHEEP_FACE[f"{feature}_tip" if part == "ear" else feature]]
        if confidence < _MIN_LANDMARK_CONFIDENCE or not contains(frame - room, np.array(place)):
            hidden[feature] = not contains(frame + room, np.array(place))
    return hidden
